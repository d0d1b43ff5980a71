"""Finding valid words where groups overlap, and a plain descent gets stuck."""

import threading

import numpy as np
from scipy import sparse

from learning.dynamics import Dynamics, Run
from learning.multiplicative.network import SIGN, MultiplicativeNetwork

_CHAINS, _ROUNDS = 8, 60
#: For each exact search. Puzzles of a few thousand bits take a small part of it.
_SECONDS = 3


def restarts(network: MultiplicativeNetwork, evidence: np.ndarray, ground_energy: float) -> Run:
    """The descent that ends on the nearest valid word found, or else on the least energy.

    Most dead ends are plateaus. Nudging the fields by less than any constraint's pull, towards the
    cue and at random, walks along them, and leaves every valid word a fixed point.
    """
    rng = np.random.default_rng(0)
    shape = _CHAINS, network.neurons, 1
    states = np.broadcast_to(np.where(evidence > 0, 1, -1)[:, None], shape).astype(np.float32)
    dynamics = Dynamics(network.terms, SIGN, max_sweeps=20)
    heat = np.linspace(0, 1, _CHAINS)[:, None, None]  # the first chain follows the cue alone
    energies = [network.energy(states[..., 0])]
    for round in range(_ROUNDS):
        noise = rng.normal(size=shape) * (heat + 0.1 * round)
        run = dynamics.run(states, 0.9 * np.tanh(evidence[:, None] + noise, dtype=np.float32))
        states, ends = run.states, run.energy[:, -1]
        energies.extend(run.energy.T[1:])
        if ends.min() == ground_energy:
            break
    chain = np.lexsort((-states[..., 0] @ evidence, ends))[0]
    energy = np.array(energies)[:, chain]
    return Run(states[chain], energy, len(energy) - 1, str(run.stopped[chain]))


class ExactSearch:
    """The constraints as an integer programme over bits of 0 and 1."""

    _solver = threading.Lock()  # HiGHS does not promise to run in several threads at once

    def __init__(self, references: sparse.csr_array, distances: np.ndarray) -> None:
        self._references = references
        self._totals = (references > 0).sum(axis=1) - distances

    def has_fractional_solution(self) -> bool:
        return self._solve(np.zeros(self._references.shape[1]), None, whole=False)[1] != 2

    def best(
        self, evidence: np.ndarray, besides: np.ndarray | None
    ) -> tuple[np.ndarray | None, bool]:
        """The nearest valid word other than one, if any is found, and whether that is proved."""
        # Scaled up, as the solver takes objectives within 1e-6 of each other for equal.
        costs = -1e3 * evidence / (np.abs(evidence).max() or 1)
        bits, status = self._solve(costs, besides, whole=True)
        return None if bits is None else np.where(bits > 0.5, 1, -1).astype(np.float32), status in (
            0,
            2,
        )

    def _solve(
        self, costs: np.ndarray, besides: np.ndarray | None, whole: bool
    ) -> tuple[np.ndarray | None, int]:
        """The bits, and scipy's status: 0 for optimal, 2 for infeasible."""
        from scipy.optimize import milp  # slow to import, and most banks have no need of it

        constraints = [(self._references, self._totals, self._totals)]
        if besides is not None:
            constraints.append((besides[None], -np.inf, np.count_nonzero(besides > 0) - 1))
        options = {"time_limit": _SECONDS, "mip_rel_gap": 0}
        with self._solver:
            result = milp(
                costs, integrality=whole, bounds=(0, 1), constraints=constraints, options=options
            )
        return result.x, result.status
