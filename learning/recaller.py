"""From a cue's values to an answer: shortlist, judge, settle."""

import math
from dataclasses import dataclass, replace

import numpy as np

from learning.algebras import Algebra
from learning.dynamics import Run
from learning.encodings import Encoding
from learning.errors import CapacityError
from learning.nearest import nearest, unit_values
from learning.network import HopfieldNetwork
from learning.runtime import spread
from learning.verdict import Layout, Verdict, judge

#: The nearest pattern and the rivals against which it is judged.
_SHORTLIST = 12
#: The exponential network is made of the patterns that are at most this much farther than it.
_CONTENDING = 1.25
#: Once on a pattern, a projection network only creeps: a move this small means it has arrived.
_ARRIVED = 0.005
_MAX_SWEEPS = 30
#: Solved projection weights make saddles of photos. This much of the cue, as a threshold, holds
#: the state on one.
_ANCHOR = 0.1


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    #: Rows, nearest first. A recalled pattern is the first.
    candidates: np.ndarray
    #: 1 minus the mean absolute difference from the cue.
    similarities: np.ndarray
    #: The settled state, decoded.
    values: np.ndarray
    run: Run


@dataclass(frozen=True)
class _Case:
    """A cue that has been compared with the patterns."""

    candidates: np.ndarray
    distances: np.ndarray
    #: How near the network must come to the first candidate to have ended on it.
    radius: float
    verdict: Verdict
    #: The neurons from which the network starts.
    start: np.ndarray


class Recaller:
    """Patterns as rows of values, and the network that holds them.

    `rows` is (patterns, size): unsigned integers that span their type's range, or floats from
    0 to 1. There must be at least one.
    """

    def __init__(self, rows: np.ndarray, layout: Layout, encoding: str, rule: str) -> None:
        self._rows = rows
        self._layout = layout
        self._encoding = Encoding.named(encoding, layout.channels)
        self._algebra = Algebra.named(self._encoding.algebra)
        self._rule = rule
        # The exponential rule has nothing to learn, and gives far patterns no share of the field,
        # so its network is made for each cue from the shortlist.
        self._network = None if rule == "exponential" else self._learn(rows)
        self.certificate = (self._network or self._learn(rows[:1])).certificate()
        if not self.certificate.stable:
            raise CapacityError(f"the learned network is not certified. {self.certificate}")

    def recall(self, cues: np.ndarray, known: np.ndarray, limit: int) -> list[Outcome]:
        """Recall (cues, size) float32 values. Each cue needs a known value; all must be finite."""
        if self._network is None:
            return spread(lambda c: self._recall_alone(cues[c], known[c], limit), range(len(cues)))
        cases = spread(lambda c: self._compare(cues[c], known[c], limit), range(len(cues)))
        starts = np.stack([case.start for case in cases])
        anchored = self._rule == "projection" and not self._algebra.associative
        runs = self._network.recall(
            starts,
            _MAX_SWEEPS,
            tolerance=_ARRIVED,
            thresholds=_ANCHOR * starts if anchored else None,
        )
        return spread(lambda c: self._conclude(cases[c], runs[c], limit), range(len(cues)))

    def _recall_alone(self, cue: np.ndarray, known: np.ndarray, limit: int) -> Outcome:
        case = self._compare(cue, known, limit)
        contending = np.count_nonzero(case.distances <= _CONTENDING * case.distances[0])
        network = self._learn(self._rows[case.candidates[: min(contending, _SHORTLIST)]])
        return self._conclude(case, network.recall(case.start, _MAX_SWEEPS), limit)

    def _learn(self, rows: np.ndarray) -> HopfieldNetwork:
        shape = len(rows), self._encoding.neurons(rows.shape[1]), self._algebra.dim
        patterns = np.empty(shape, np.float32)
        for pattern, row in zip(patterns, rows, strict=True):  # one at a time, to spare memory
            pattern[:] = self._encoding.encode(unit_values(row))
        return HopfieldNetwork.learn(patterns, self._algebra, self._encoding.activation, self._rule)

    def _compare(self, cue: np.ndarray, known: np.ndarray, limit: int) -> _Case:
        case = self._compare_known(cue, known, limit)
        if case.verdict.status == "recalled" or len(self._layout.shape) == 1:
            return case
        # Pure black and pure white may be dead pixels or paint, so try again without them.
        pixels = cue.reshape(-1, self._layout.channels)
        blank = np.all(pixels == 0, axis=1) | np.all(pixels == 1, axis=1)
        rest = known & ~blank.repeat(self._layout.channels)
        if 0.25 <= np.count_nonzero(rest) / np.count_nonzero(known) < 1:
            second = self._compare_known(cue, rest, limit)
            if second.verdict.confidence > case.verdict.confidence:
                return second
        return case

    def _compare_known(self, cue: np.ndarray, known: np.ndarray, limit: int) -> _Case:
        candidates, distances = nearest(self._rows, cue, known, max(limit, _SHORTLIST))
        shortlist = unit_values(self._rows[candidates[:_SHORTLIST]])
        verdict = judge(cue, known, shortlist, self._layout)
        start = self._encoding.encode(_completed(cue, known, shortlist))
        gap = min((_distance(shortlist[0], rival) for rival in shortlist[1:]), default=1)
        return _Case(candidates, distances, float(np.clip(0.4 * gap, 0.005, 0.1)), verdict, start)

    def _conclude(self, case: _Case, run: Run, limit: int) -> Outcome:
        """A pattern is recalled only if the network, too, has ended on it."""
        pattern, verdict = unit_values(self._rows[case.candidates[0]]), case.verdict
        values = self._decode(run.states, facing=pattern)
        if _distance(values, pattern) > case.radius:
            values = self._decode(run.states, self._encoding.decode(case.start, len(pattern)))
            if verdict.status == "recalled":
                verdict = replace(verdict, status="unknown", confidence=0.0)
        return Outcome(verdict, case.candidates[:limit], 1 - case.distances[:limit], values, run)

    def _decode(self, state: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """The state's values, without a colour cast.

        Associative weights give the state times any unit number the same energy, so the network
        leaves that one factor open. Take the one that brings it nearest to `facing`.
        """
        if self._network is not None and self._algebra.associative:
            factor = np.tensordot(state.T @ self._encoding.encode(facing), self._algebra.inner)
            if size := np.linalg.norm(factor):
                turn = np.tensordot(self._algebra.table, factor / size, (1, 0))
                state = state @ turn.astype(state.dtype)
        return self._encoding.decode(state, len(facing))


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
    ridge = 100 * np.vdot(residual, residual) / np.count_nonzero(known) + 1e-9
    blend = np.linalg.solve(seen @ seen.T + ridge * np.eye(len(seen)), seen @ residual)
    return np.where(known, cue, shortlist[0] + blend.astype(np.float32) @ towards)


def _distance(a: np.ndarray, b: np.ndarray) -> float:
    """The root of the mean squared difference."""
    return float(np.linalg.norm(a - b)) / math.sqrt(len(a))
