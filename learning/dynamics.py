"""Running a network: sweep until each cue stops, and say why it did."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from learning.activations import Activation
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

    def __getitem__(self, cue: int) -> "Run":
        """The run of one cue of a batch."""
        sweeps = int(self.sweeps[cue])
        return Run(self.states[cue], self.energy[cue, : sweeps + 1], sweeps, str(self.stopped[cue]))


class _Batch(NamedTuple):
    """The cues that are still moving."""

    cues: np.ndarray
    states: np.ndarray
    summary: np.ndarray
    energy: np.ndarray
    thresholds: np.ndarray


@dataclass(frozen=True)
class Dynamics:
    memory: Memory
    activation: Activation
    synchronous: bool
    max_sweeps: int
    tolerance: float
    #: Whether to look for repeated states; needless where the energy is proved to fall.
    may_cycle: bool

    def run(self, cues: np.ndarray, thresholds: np.ndarray) -> Run:
        states = cues.copy()
        traces: list[list[float]] = [[] for _ in cues]
        stopped = np.full(len(cues), "max_sweeps", "<U11")

        def settle(part: slice) -> None:
            batch = self._start(np.arange(part.start, part.stop), states[part], thresholds[part])
            self._settle(batch, states, traces, stopped)

        spread(settle, shares(len(cues), _CUES))
        sweeps = np.array([len(trace) - 1 for trace in traces], int)
        energy = np.empty((len(cues), sweeps.max(initial=0) + 1))
        for row, trace in zip(energy, traces, strict=True):
            row[: len(trace)], row[len(trace) :] = trace, trace[-1]
        return Run(states, energy, sweeps, stopped)

    def _start(self, cues: np.ndarray, states: np.ndarray, thresholds: np.ndarray) -> _Batch:
        summary = self.memory.summarize(states)
        energy = self.memory.energy(states, summary)
        energy += threshold_energy(self.memory, states, thresholds)
        return _Batch(cues, states, summary, energy, thresholds)

    def _settle(
        self, batch: _Batch, states: np.ndarray, traces: list[list[float]], stopped: np.ndarray
    ) -> None:
        seen: set[tuple[int, int]] = set()
        self._repeats(batch, seen)
        _record(batch, traces)
        for sweep in range(1, self.max_sweeps + 1):
            before = batch.states.copy()
            batch = self._sweep(batch)
            _record(batch, traces)
            reasons = self._reasons(batch, _largest_moves(before, batch.states), seen)
            done = reasons != ""
            if done.any():
                states[batch.cues[done]] = batch.states[done]
                stopped[batch.cues[done]] = reasons[done]
                if done.all():
                    return
                batch = _Batch(*(part[~done] for part in batch))
            if sweep % _REFRESH == 0:
                batch.summary[:] = self.memory.summarize(batch.states)
        states[batch.cues] = batch.states

    def _sweep(self, batch: _Batch) -> _Batch:
        cues, states, summary, energy, thresholds = batch
        if not self.synchronous:
            self.memory.sweep(states, summary, energy, thresholds, self.activation)
            return batch
        fields = self.memory.fields(states, summary)
        if thresholds.size:
            fields += thresholds
        return self._start(cues, self.activation(fields, states, self.memory.ties), thresholds)

    def _reasons(self, batch: _Batch, moves: np.ndarray, seen: set[tuple[int, int]]) -> np.ndarray:
        """Why each cue stops, or "" if it goes on. The state decides, never the energy."""
        reasons = np.zeros(len(moves), "<U11")
        reasons[self._repeats(batch, seen)] = "cycle"
        if not self.activation.finite:
            reasons[moves <= self.tolerance] = "tolerance"
        reasons[moves == 0] = "fixed_point"
        return reasons

    def _repeats(self, batch: _Batch, seen: set[tuple[int, int]]) -> np.ndarray:
        repeats = np.zeros(len(batch.cues), bool)
        if self.may_cycle:
            for row, (cue, state) in enumerate(zip(batch.cues, batch.states, strict=True)):
                key = cue, hash(state.tobytes())
                repeats[row] = key in seen
                seen.add(key)
        return repeats


def _record(batch: _Batch, traces: list[list[float]]) -> None:
    for cue, energy in zip(batch.cues.tolist(), batch.energy.tolist(), strict=True):
        traces[cue].append(energy)


def _largest_moves(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    before -= after
    return np.abs(before, out=before).reshape(len(before), -1).max(axis=1)
