"""From a cue's values to an answer: shortlist, judge, settle."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from learning.dynamics import Run
from learning.encodings import Encoding
from learning.errors import CapacityError
from learning.nearest import nearest, unit_values
from learning.network import HopfieldNetwork
from learning.runtime import spread
from learning.settlers import MAX_SWEEPS, BankRule, encoded
from learning.verdict import Layout, Verdict, judge

T = TypeVar("T")

#: The nearest pattern and the rivals against which it is judged.
_SHORTLIST = 12
#: The exponential network is made of the patterns that are at most this much farther than it.
_CONTENDING = 1.25
#: A state has ended on a pattern if their root mean square difference is within the first; or
#: within the second, and it lies at the pattern's end of the line to each rival.
_ON, _NEAR = 0.005, 0.1
_DRIFT = 0.3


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
        settler = BankRule.named(rule).settler
        self._settler = settler(rows, self._encoding) if settler else None
        network = self._settler.network if self._settler else self._exponential(rows[:1])
        self.certificate = network.certificate()
        if not self.certificate.stable:
            raise CapacityError(f"the learned network is not certified. {self.certificate}")

    def recall(self, cues: np.ndarray, known: np.ndarray, limit: int) -> list[Outcome]:
        """Recall (cues, size) float32 values. Each cue needs a known value; all must be finite."""
        return self._run(cues, known, limit, lambda case, run: self._conclude(case, run, limit))

    def holds(self, positions: np.ndarray) -> list[bool]:
        """Whether the network stays on each of these patterns when it starts there."""

        def stays(case: _Case, run: Run) -> bool:
            pattern = unit_values(self._rows[case.candidates[0]])
            return self._has_ended_on(pattern, self._decode(run.states, pattern), case)

        cues = unit_values(self._rows[positions])
        return self._run(cues, np.ones(cues.shape, bool), 1, stays)

    def _run(
        self, cues: np.ndarray, known: np.ndarray, limit: int, finish: Callable[[_Case, Run], T]
    ) -> list[T]:
        def alone(c: int) -> T:
            case = self._compare(cues[c], known[c], limit)
            contending = np.count_nonzero(case.distances <= _CONTENDING * case.distances[0])
            network = self._exponential(self._rows[case.candidates[: min(contending, _SHORTLIST)]])
            return finish(case, network.recall(case.start, MAX_SWEEPS))

        if self._settler is None:
            return spread(alone, range(len(cues)))
        cases = spread(lambda c: self._compare(cues[c], known[c], limit), range(len(cues)))
        runs = self._settler.settle(np.stack([case.start for case in cases]))
        return spread(lambda c: finish(cases[c], runs[c]), range(len(cues)))

    def _exponential(self, rows: np.ndarray) -> HopfieldNetwork:
        encoding, patterns = self._encoding, encoded(rows, self._encoding)
        return HopfieldNetwork.learn(
            patterns, encoding.algebra, encoding.activation, keep_patterns=False
        )

    def _compare(self, cue: np.ndarray, known: np.ndarray, limit: int) -> _Case:
        candidates, distances = nearest(self._rows, cue, known, max(limit, _SHORTLIST))
        shortlist = unit_values(self._rows[candidates[:_SHORTLIST]])
        verdict = judge(cue, known, shortlist, self._layout, len(self._rows))
        start = self._encoding.encode(_completed(cue, known, shortlist))
        return _Case(candidates, distances, verdict, start)

    def _conclude(self, case: _Case, run: Run, limit: int) -> Outcome:
        """A pattern is recalled only if the network, too, has ended on it."""
        pattern, verdict = unit_values(self._rows[case.candidates[0]]), case.verdict
        values = self._decode(run.states, facing=pattern)
        if not self._has_ended_on(pattern, values, case):
            values = self._decode(run.states, self._encoding.decode(case.start, len(pattern)))
            if verdict.status == "recalled":
                verdict = replace(verdict, status="unknown", confidence=0.0)
        return Outcome(verdict, case.candidates[:limit], 1 - case.distances[:limit], values, run)

    def _has_ended_on(self, pattern: np.ndarray, values: np.ndarray, case: _Case) -> bool:
        miss = values - pattern
        distance = np.linalg.norm(miss) / math.sqrt(len(miss))
        if not _ON < distance <= _NEAR:
            return bool(distance <= _ON)
        towards = unit_values(self._rows[case.candidates[1:_SHORTLIST]]) - pattern
        return bool(np.all(towards @ miss <= _DRIFT * np.einsum("ri,ri->r", towards, towards)))

    def _decode(self, state: np.ndarray, facing: np.ndarray) -> np.ndarray:
        if self._settler:
            state = self._settler.turned(state, facing)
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
