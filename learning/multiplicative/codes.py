"""Codes: sets of words given by constraints, and the valid word nearest to a cue.

A constraint holds a group of bits at a distance from a reference word. "Exactly k ones" is the
distance k from zeros. Each is a multiplicative term, and the valid words are the ground state.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from learning.dynamics import Dynamics, Run
from learning.errors import LearningError
from learning.multiplicative.counting import binomial, product
from learning.multiplicative.network import SIGN, MultiplicativeNetwork
from learning.multiplicative.search import ExactSearch, restarts
from learning.recall.outcome import Status
from learning.runtime import kernel

MAX_OVERLAPPING_BITS = 2**16


class Decision(NamedTuple):
    status: Status
    confidence: float
    #: Valid words of -1 and 1: the nearest, and the next nearest if there is another.
    words: list[np.ndarray]
    state: np.ndarray
    #: The network's descent. Its energy is 0 at a valid word.
    run: Run


class _Alike(NamedTuple):
    """Groups of one size and one distance, as (groups, size) arrays."""

    bits: np.ndarray
    reference: np.ndarray
    distance: int


class Code:
    """Each row of `references` is a group: -1 or 1 at its bits, and 0 elsewhere."""

    def __init__(self, references: sparse.csr_array, distances: np.ndarray) -> None:
        self._references, self._distances = references, distances
        self._sizes = np.diff(references.indptr)
        self.bits = references.shape[1]
        memberships = np.bincount(references.indices, minlength=self.bits)
        self.overlapping = bool(memberships.max() > 1)
        self._free = np.flatnonzero(memberships == 0)
        if self.overlapping and self.bits > MAX_OVERLAPPING_BITS:
            raise LearningError(
                f"groups may overlap in words of up to {MAX_OVERLAPPING_BITS:,} bits, not "
                f"{self.bits:,}; split the word, or keep the groups apart"
            )
        overlaps = self._sizes - 2.0 * distances
        self.network = MultiplicativeNetwork(references, -1, overlaps)
        self._ground_energy = self.network.terms.energy(None, overlaps[None])[0]

    def check_consistent(self) -> None:
        if self.overlapping and not self._exact.has_fractional_solution():
            raise LearningError(
                "the constraints contradict each other, so no word obeys them all; check the "
                "numbers of groups that share bits"
            )

    @cached_property
    def count(self) -> int | None:
        """How many words are valid; None where groups overlap."""
        if self.overlapping:
            return None
        ways = [binomial(a.bits.shape[1], a.distance) ** len(a.bits) for a in self._alike]
        return product(ways) << len(self._free)

    def nearest(self, evidence: np.ndarray) -> Decision:
        """The valid word s with the largest evidence . s. Evidence is from -1 to 1; 0 is none."""
        run, words, proved = (self._overlapping if self.overlapping else self._apart)(evidence)
        run.energy[:] -= self._ground_energy
        state = words[0] if words else run.states[:, 0]
        if not (words and proved):
            return Decision("unknown", 0.0, words, state, run)
        if len(words) == 1:
            return Decision("recalled", 1.0, words, state, run)
        differing = np.flatnonzero(words[0] != words[1])
        stakes = evidence[differing] * state[differing]
        lead = stakes.sum()
        if lead <= 1e-9 * np.abs(stakes).sum():
            return Decision("ambiguous", 0.5, words, state, run)
        # A lead of one typical bit gives odds of about 50 to 1.
        odds = 4 * lead / np.sqrt(evidence @ evidence / self.bits)
        return Decision("recalled", float(1 / (1 + np.exp(-odds))), words, state, run)

    def _apart(self, evidence: np.ndarray) -> tuple[Run, list[np.ndarray], bool]:
        """A bit flips only while its group is at the wrong distance, so the order decides which.

        Visiting the least certain bits first ends on the nearest word.
        """
        start = np.sign(evidence, dtype=np.float32)
        start[self._free[start[self._free] == 0]] = -1
        first, changes = [], []
        for alike in self._alike:
            # How strongly each bit of the cue differs from the reference.
            pull = evidence[alike.bits] * -alike.reference
            if (silent := pull == 0).any():
                start[alike.bits[silent]] = alike.reference[silent]
            differs = _strongest(pull, alike.distance)
            first.append(alike.bits[differs != (pull > 0)])
            changes += _cheapest_swap(alike, pull, differs)
        if len(self._free):
            weakest = self._free[np.abs(evidence[self._free]).argmin()]
            changes.append((abs(evidence[weakest]), [weakest]))

        order = np.concatenate(first).astype(np.int64)
        run = Dynamics(self.network.terms, SIGN, order=order).run(start[None, :, None])[0]
        words = [run.states[:, 0]]
        if changes:
            start[:] = words[0]
            start[min(changes)[1]] *= -1
            words.append(start)
        return run, words, True

    def _overlapping(self, evidence: np.ndarray) -> tuple[Run, list[np.ndarray], bool]:
        """Restarts find a valid word. An exact search then asks whether another is as near."""
        run = restarts(self.network, evidence, self._ground_energy)
        words = [run.states[:, 0]] if run.energy[-1] == self._ground_energy else []
        while True:
            other, proved = self._exact.best(evidence, besides=words[0] if words else None)
            if other is None:
                return run, words, proved
            if words and evidence @ (other - words[0]) <= 0:
                return run, [words[0], other], proved
            words = [other]
            if not proved:
                return run, words, False

    @cached_property
    def _exact(self) -> ExactSearch:
        return ExactSearch(self._references, self._distances)

    @cached_property
    def _alike(self) -> list[_Alike]:
        def groups() -> Iterator[_Alike]:
            kinds = self._sizes * (self.bits + np.int64(1)) + self._distances
            for kind in np.unique(kinds):
                rows = self._references[np.flatnonzero(kinds == kind)]
                size, distance = divmod(int(kind), self.bits + 1)
                bits, reference = rows.indices.astype(np.intp), rows.data.astype(np.int8)
                yield _Alike(bits.reshape(-1, size), reference.reshape(-1, size), distance)

        return list(groups())


def _strongest(pull: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` largest of each row are; the earliest among equals."""
    if not count:
        return np.zeros(pull.shape, bool)
    least = np.partition(pull, -count, axis=1)[:, -count, None]
    chosen = pull >= least
    if np.count_nonzero(chosen) > count * len(pull):
        equal = pull == least
        room = count - np.count_nonzero(chosen ^ equal, axis=1, keepdims=True)
        chosen ^= equal & (np.cumsum(equal, axis=1, dtype=np.int32) > room)
    return chosen


def _cheapest_swap(
    alike: _Alike, pull: np.ndarray, differs: np.ndarray
) -> list[tuple[float, list[int]]]:
    """The cost and the two bits of the least change to another valid word, if there is one."""
    if alike.distance in (0, pull.shape[1]):
        return []
    cost, row, weakest, strongest = _closest_pair(pull, differs)
    return [(cost, alike.bits[row, [weakest, strongest]].tolist())]


@kernel
def _closest_pair(pull: np.ndarray, differs: np.ndarray) -> tuple[float, int, int, int]:
    """The row whose weakest differing bit leads its strongest other bit by least, and those two."""
    least, row = np.inf, 0
    for n in range(len(pull)):
        low, high = np.inf, -np.inf
        for i in range(pull.shape[1]):
            # Pulls lie within 1 of 0, so 4 puts the other kind out of reach without a branch.
            low = min(low, pull[n, i] + 4 * (1 - differs[n, i]))
            high = max(high, pull[n, i] - 4 * differs[n, i])
        if low - high < least:
            least, row = low - high, n
    weakest = np.where(differs[row], pull[row], np.inf).argmin()
    strongest = np.where(differs[row], -np.inf, pull[row]).argmax()
    return least, row, int(weakest), int(strongest)
