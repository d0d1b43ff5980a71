"""From a cue's values to an answer: shortlist, weigh, settle, judge."""

import math

import numpy as np

from learning.encodings import Encoding
from learning.errors import CapacityError
from learning.network import HopfieldNetwork
from learning.recall import judge, settling
from learning.recall.arithmetic import F
from learning.recall.cues import Cues, described
from learning.recall.index import Index, unit_values
from learning.recall.outcome import Outcome, as_state
from learning.recall.picture_signs import picture_signs
from learning.recall.ranking import Ranking, ranked
from learning.recall.settlers import BankRule, encoded
from learning.recall.shortlists import Effort, Shortlist, nearest, shortlist
from learning.recall.signs import general_signs
from learning.recall.trust import NORMAL, Weighing, weigh
from learning.recall.vector_signs import vector_signs
from learning.runtime import kernel, shares, spread

#: Values of cues that go through each step together, and so stay in the processor's cache.
_TOGETHER = 2**16


class Recaller:
    """The network that holds an index's patterns. There must be at least one."""

    def __init__(self, index: Index, encoding: str, rule: str) -> None:
        self.index = index
        self.encoding = Encoding.named(encoding, index.layout.channels)
        self._count = int(np.count_nonzero(index.alive))
        self._step = 1 / np.iinfo(index.rows.dtype).max
        settler = BankRule.named(rule).settler
        self.settler = None
        if settler:
            alive = np.flatnonzero(index.alive)
            self.settler = settler(index.rows[alive[index.keys[alive].argsort()]], self.encoding)
            network = self.settler.network
        else:
            pattern = encoded(index.rows[:1], self.encoding)
            network = HopfieldNetwork.learn(pattern, self.encoding.algebra, keep_patterns=False)
        self.certificate = network.certificate()
        if not self.certificate.stable:
            raise CapacityError(f"the learned network is not certified. {self.certificate}")

    def recall(
        self,
        values: np.ndarray,
        known: np.ndarray,
        effort: Effort = Effort.THOROUGH,
        allowed: np.ndarray | None = None,
        altered: list[bool] | bool = False,
    ) -> list[Outcome]:
        """Run the exponential rule on (cues, size) float32 values, with `known` 0 or 1.

        Each cue needs a known value. `altered` marks the cues that are guesses at what was brought.
        """
        count = self._count if allowed is None else np.count_nonzero(allowed)
        allowed = self.index.alive if allowed is None else allowed
        setting = np.empty((len(values), 5))
        setting[:, :4] = math.log(count) / 5, effort > 0, effort > 1, math.log(self.encoding.group)
        setting[:, 4] = altered

        def run(part: slice) -> list[Outcome]:
            cues = self.described(values[part], known[part])
            found = shortlist(self.index, allowed, cues, effort)
            weighing = weigh(cues, found.views, found.handicaps, effort == Effort.QUICK)
            return self._answer(values[part], cues, found, weighing, setting[part])

        if len(values) == 1:
            return run(slice(1))
        together = max(1, min(_TOGETHER // values.shape[1], 128))
        return [one for part in spread(run, shares(len(values), together)) for one in part]

    def more_candidates(
        self, values: np.ndarray, known: np.ndarray, allowed: np.ndarray | None, count: int
    ) -> dict[int, float]:
        """For one cue, (1, size): the similarities of the nearest patterns, by position."""
        cues, index = self.described(values, known), self.index
        caps = known / 4
        [found] = nearest(index, index.alive if allowed is None else allowed, values, caps, count)
        similarities = {}
        for position in found[found >= 0].tolist():
            weighing = weigh(cues, unit_values(index.rows[None, [position]]), np.zeros((1, 1)))
            similarities[position] = max(float(weighing.scores[0, 0] / weighing.perfect[0]), 0)
        return similarities

    def described(self, values: np.ndarray, known: np.ndarray) -> Cues:
        return described(values, known, self.index.layout, self.encoding.group, self._step)

    def _answer(
        self,
        given: np.ndarray,
        cues: Cues,
        found: Shortlist,
        weighing: Weighing,
        setting: np.ndarray,
    ) -> list[Outcome]:
        states, settled = settling.settle(cues, found.views, weighing, self.encoding)
        if found.has_altered:
            self._undo_alterations(states, found, settled.shares)
        ranking = ranked(found.positions, weighing, settled.shares)
        signs, trust = self._signs(cues, found, weighing, ranking, setting)
        chances = judge.chances("pictures" if self.index.layout.is_picture else "vectors", signs)
        exact = _equal(self.index.rows, ranking.positions, given, cues.known)
        states, trust = as_state(states), (trust * F(255) + F(0.5)).astype(np.uint8)
        noise_alone = weighing.damages[np.arange(len(given)), ranking.views[:, 0], 2] == NORMAL
        noise_alone &= self.index.layout.is_picture  # in a vector, another scale looks the same
        ranking.similarities[exact, 0] = 1
        verdicts = (x.tolist() for x in (chances, exact, noise_alone, found.crowded, ranking.ties))
        orders = (x.tolist() for x in (ranking.positions, ranking.similarities, ranking.counts))
        runs = zip(settled.sweeps.tolist(), settled.stopped.tolist(), strict=True)
        return [
            Outcome(
                *_verdict(*verdict),
                positions[:count],
                similarities[:count],
                states[n],
                trust[n],
                settled.energy[n, : sweeps + 1].tolist(),
                settling.STOPS[stop],
                signs[n],
            )
            for n, (verdict, positions, similarities, count, (sweeps, stop)) in enumerate(
                zip(zip(*verdicts, strict=True), *orders, runs, strict=True)
            )
        ]

    def _undo_alterations(self, states: np.ndarray, found: Shortlist, shares: np.ndarray) -> None:
        """A state that has settled on a moved or relit view becomes the pattern itself."""
        for cue, view in np.argwhere((shares > 0) & (found.handicaps > 0)):
            pattern = unit_values(self.index.rows[found.positions[cue, view]])
            states[cue] += shares[cue, view] * (pattern - found.views[cue, view])

    def _signs(
        self,
        cues: Cues,
        found: Shortlist,
        weighing: Weighing,
        ranking: Ranking,
        setting: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The signs, and the trust in each value."""
        count, layout = len(cues.values), self.index.layout
        signs, trust = general_signs(cues, found.views, weighing, ranking)
        parts = [signs, setting]
        if layout.is_picture:
            winners = np.arange(count), ranking.views[:, 0]
            flat = cues.values, found.views[winners], cues.known, trust
            values, view, known, trusted = (x.reshape(count, *layout.shape) for x in flat)
            is_altered = found.handicaps[winners][:, None] > 0
            parts += [picture_signs(values, view, known, trusted, self._step), is_altered]
        else:
            parts += [vector_signs(cues.values, found.views, trust, ranking, self.index.directions)]
        return np.concatenate(parts, axis=1), trust


def _verdict(
    chances: list[float], exact: bool, noise_alone: bool, crowded: bool, ties: int
) -> tuple[float, float, bool, bool]:
    """The first fields of an `Outcome`."""
    if crowded:
        return 0.0, 0.0, False, noise_alone
    first, _, none = (1.0, 0.0, 0.0) if exact else chances
    return min(first, 1 / ties), 1 - none, exact, noise_alone


@kernel
def _equal(rows: np.ndarray, ranked: np.ndarray, cues: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whether each cue is whole, and equals the first of its candidates."""
    equal, white = np.empty(len(cues), np.bool_), F(np.iinfo(rows.dtype).max)
    for cue in range(len(cues)):
        row, misses = rows[ranked[cue, 0]], 0
        for i in range(len(row)):
            misses += (abs(cues[cue, i] * white - F(row[i])) > F(0.5)) | (known[cue, i] == 0)
        equal[cue] = misses == 0
    return equal
