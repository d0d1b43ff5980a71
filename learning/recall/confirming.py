"""Under a rule with weights, a pattern is recalled only if that rule's network ends on it."""

import math
from collections.abc import Sequence

import numpy as np

from learning.recall.index import unit_values
from learning.recall.outcome import Outcome, as_state
from learning.recall.recaller import Recaller
from learning.runtime import spread

#: A state has ended on a pattern if their root mean square difference is within the first; or
#: within the second, and it is at most this share of the way from the pattern to each rival.
_ON, _NEAR, _DRIFT = 0.005, 0.1, 0.3


def confirmed(
    recaller: Recaller, values: np.ndarray, known: np.ndarray, outcomes: Sequence[Outcome]
) -> list[Outcome]:
    """The outcomes of these cues, with the run of the bank's own network in each."""
    settler, encoding, each = recaller.settler, recaller.encoding, range(len(outcomes))
    assert settler

    def shortlist(n: int) -> np.ndarray:
        return unit_values(recaller.index.rows[outcomes[n].candidates])

    def start(n: int) -> np.ndarray:
        # Weights cannot set a cover aside. A network of bits mends flipped ones by itself.
        weighed = outcomes[n].status != "unknown" and encoding.algebra != "real"
        trusted = outcomes[n].trust > 127 if weighed else known[n] > 0
        return encoding.encode(_completed(values[n], trusted, shortlist(n)))

    starts = np.stack(spread(start, each))
    runs, size = settler.settle(starts), values.shape[1]

    def conclude(n: int) -> Outcome:
        outcome, run, patterns = outcomes[n], runs[n], shortlist(n)
        state = encoding.decode(settler.turned(run.states, patterns[0]), size)
        if not has_ended_on(patterns, state):
            cue = encoding.decode(starts[n], size)
            state = encoding.decode(settler.turned(run.states, cue), size)
            familiarity = outcome.familiarity * (outcome.status != "recalled")
            outcome = outcome._replace(confidence=0.0, familiarity=familiarity)
        return outcome._replace(
            state=as_state(state), energy=run.energy.tolist(), stopped=run.stopped
        )

    return spread(conclude, each)


def holds(recaller: Recaller, positions: np.ndarray) -> list[bool]:
    """Whether the bank's network stays on each of these patterns when it starts there."""
    rows = recaller.index.rows
    values = unit_values(rows[positions])
    outcomes = recaller.recall(values, np.ones_like(values))
    if recaller.settler:
        outcomes = confirmed(recaller, values, np.ones_like(values), outcomes)
    return [
        has_ended_on(unit_values(rows[[own, *outcome.candidates[1:]]]), unit_values(outcome.state))
        for own, outcome in zip(positions, outcomes, strict=True)
    ]


def has_ended_on(shortlist: np.ndarray, state: np.ndarray) -> bool:
    """On the first of the shortlist."""
    miss = state - shortlist[0]
    distance = np.linalg.norm(miss) / math.sqrt(len(miss))
    if not _ON < distance <= _NEAR:
        return bool(distance <= _ON)
    towards = shortlist[1:] - shortlist[0]
    return bool(np.all(towards @ miss <= _DRIFT * np.einsum("ri,ri->r", towards, towards)))


def _completed(cue: np.ndarray, known: np.ndarray, shortlist: np.ndarray) -> np.ndarray:
    """The cue, with its gaps filled by the blend of the shortlist that best fits the rest.

    From empty neurons a projection network would creep for hundreds of sweeps, and a neuron of
    several values may lack only one.
    """
    if known.all():
        return cue
    towards = shortlist[1:] - shortlist[0]
    seen = (towards * known).astype(np.float64)
    residual = (np.clip(cue, 0, 1) - shortlist[0]) * known
    # The noise level over the prior variance, 0.01, of a rival's share.
    ridge = 100 * np.vdot(residual, residual) / max(np.count_nonzero(known), 1) + 1e-9
    blend = np.linalg.solve(seen @ seen.T + ridge * np.eye(len(seen)), seen @ residual)
    return np.where(known, cue, shortlist[0] + blend.astype(np.float32) @ towards)
