"""Running a network: sweep until each cue stops, and say why it did."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from learning.activations import Activation
from learning.errors import LearningError
from learning.memory import Memory, threshold_energy
from learning.runtime import shares, spread

Stop = Literal["fixed_point", "tolerance", "cycle", "max_sweeps"]

#: Cues swept together: enough for efficient GEMMs, few enough for their overlaps to stay cached.
_CUES = 64
#: Sweeps after which summaries are computed afresh, against the drift of rounding.
_REFRESH = 16


@dataclass(frozen=True)
class Run:
    """The outcome of a recall. For a batch of cues, each field has the cues as its first axis."""

    states: np.ndarray
    #: At the start and after each sweep. In a batch, a cue that has stopped repeats its last.
    energy: np.ndarray
    #: Sweeps made, counting the one that found nothing left to change.
    sweeps: Any
    #: "fixed_point", "tolerance", "cycle" or "max_sweeps".
    stopped: Any
    #: On request, the states that go with `energy`.
    trajectory: np.ndarray | None = None

    def __getitem__(self, cue: int) -> Run:
        """The run of one cue of a batch."""
        sweeps = int(self.sweeps[cue])
        own = cue, slice(sweeps + 1)
        trajectory = None if self.trajectory is None else self.trajectory[own]
        return Run(self.states[cue], self.energy[own], sweeps, str(self.stopped[cue]), trajectory)


class _Batch(NamedTuple):
    """The cues that are still moving."""

    cues: np.ndarray
    states: np.ndarray
    summary: np.ndarray
    energy: np.ndarray
    thresholds: np.ndarray


class _Log:
    """What has happened to each cue so far. Threads write to cues of their own."""

    def __init__(self, cues: np.ndarray, keeps_trajectory: bool) -> None:
        self.states = cues.copy()
        self.stopped = np.full(len(cues), "max_sweeps", "<U11")
        self._energies: list[list[float]] = [[] for _ in cues]
        self._paths: list[list[np.ndarray]] = [[] for _ in cues] if keeps_trajectory else []

    def record(self, batch: _Batch) -> None:
        for row, cue in enumerate(batch.cues.tolist()):
            self._energies[cue].append(batch.energy[row])
            if self._paths:
                self._paths[cue].append(batch.states[row].copy())

    def run(self) -> Run:
        lengths = list(map(len, self._energies))
        longest = max(lengths)

        def padded(traces: list[list[Any]]) -> np.ndarray:
            return np.array([trace + trace[-1:] * (longest - len(trace)) for trace in traces])

        trajectory = padded(self._paths) if self._paths else None
        sweeps = np.array(lengths) - 1
        return Run(self.states, padded(self._energies), sweeps, self.stopped, trajectory)


@dataclass(frozen=True)
class Dynamics:
    memory: Memory
    activation: Activation
    synchronous: bool = False
    #: The order of every sweep, the seed of random orders, or None for 0 to N - 1.
    order: np.ndarray | int | None = None
    max_sweeps: int = 100
    tolerance: float = 0
    #: Whether to look for repeated states; needless where the energy is proved to fall.
    may_cycle: bool = False
    keeps_trajectory: bool = False

    def run(self, cues: np.ndarray, thresholds: np.ndarray | None = None) -> Run:
        if self.synchronous and self.order is not None:
            raise LearningError("synchronous mode updates all neurons at once; leave out the order")
        if thresholds is None:
            thresholds = np.empty((len(cues), 0, cues.shape[2]), cues.dtype)
        log = _Log(cues, self.keeps_trajectory)

        def settle(part: slice) -> None:
            numbers = np.arange(part.start, part.stop)
            self._settle(self._start(numbers, log.states[part], thresholds[part]), log)

        spread(settle, shares(len(cues), _CUES))
        return log.run()

    def _start(self, cues: np.ndarray, states: np.ndarray, thresholds: np.ndarray) -> _Batch:
        summary = self.memory.summarize(states)
        energy = self.memory.energy(states, summary)
        energy += threshold_energy(self.memory, states, thresholds)
        return _Batch(cues, states, summary, energy, thresholds)

    def _settle(self, batch: _Batch, log: _Log) -> None:
        seen: set[tuple[int, int]] = set()
        self._repeats(batch, seen)
        log.record(batch)
        for sweep, order in zip(range(1, self.max_sweeps + 1), self._orders(), strict=False):
            before = batch.states.copy()
            batch = self._sweep(batch, order)
            log.record(batch)
            reasons = self._reasons(batch, _largest_moves(before, batch.states), seen)
            if any(reasons):
                done = np.array(reasons) != ""
                log.states[batch.cues[done]] = batch.states[done]
                log.stopped[batch.cues[done]] = list(filter(None, reasons))
                if all(reasons):
                    return
                batch = _Batch(*(part[~done] for part in batch))
            if sweep % _REFRESH == 0:
                batch.summary[:] = self.memory.summarize(batch.states)
        log.states[batch.cues] = batch.states

    def _orders(self) -> Iterator[np.ndarray | None]:
        """The same for every cue, so that its run does not depend on its batch."""
        if not isinstance(self.order, int):
            return itertools.repeat(self.order)
        rng = np.random.default_rng(self.order)
        return map(rng.permutation, itertools.repeat(self.memory.neurons))

    def _sweep(self, batch: _Batch, order: np.ndarray | None) -> _Batch:
        cues, states, summary, energy, thresholds = batch
        if not self.synchronous:
            self.memory.sweep(states, summary, energy, thresholds, self.activation, order)
            return batch
        fields = self.memory.fields(states, summary)
        if thresholds.size:
            fields += thresholds
        return self._start(cues, self.activation(fields, states, self.memory.ties), thresholds)

    def _reasons(self, batch: _Batch, moves: np.ndarray, seen: set[tuple[int, int]]) -> list[str]:
        """Why each cue stops, or "" if it goes on. The state decides, never the energy."""
        tolerance = 0 if self.activation.finite else self.tolerance
        return [
            "fixed_point" if move == 0 else "tolerance" if move <= tolerance else "cycle" * repeat
            for move, repeat in zip(moves.tolist(), self._repeats(batch, seen), strict=True)
        ]

    def _repeats(self, batch: _Batch, seen: set[tuple[int, int]]) -> list[bool]:
        if not self.may_cycle:
            return [False] * len(batch.cues)
        keys = [(cue, hash(batch.states[n].tobytes())) for n, cue in enumerate(batch.cues.tolist())]
        repeats = [key in seen for key in keys]
        seen.update(keys)
        return repeats


def _largest_moves(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    before -= after
    return np.abs(before, out=before).reshape(len(before), -1).max(axis=1)
