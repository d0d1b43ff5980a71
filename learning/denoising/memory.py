"""A patch memory: a tree of cells, in which a cue descends to the one that recalls it."""

import io
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files

import numpy as np

from learning.certificate import Condition
from learning.denoising import cells, patches
from learning.denoising.cells import Cells, Tuned
from learning.errors import LearningError
from learning.runtime import spread

#: Patterns of each cell that take part in choosing among them.
GATE_RANK = 12
#: Cells are chosen as if there were less noise, since averaging overlaps removes some more.
_GATE_NOISE = 0.95


@dataclass(frozen=True, eq=False)
class PatchMemory:
    channels: int
    #: The frequencies that cells hold, means first.
    frequencies: np.ndarray
    #: From the root down. A cell's children are neighbours in the next level.
    levels: tuple[Cells, ...]
    #: How it is best used: at so many scales, and whether self-memory should follow.
    scales: int = 3
    self_memory: bool = True
    #: Decibels by which it beat the built-in memory on examples held out.
    gain: float = 0

    def recalled(
        self, image: np.ndarray, noise: np.ndarray, every: int, wanted: np.ndarray | None = None
    ) -> np.ndarray:
        """At one scale, given the noise's variance at each frequency; see `patches.averaged`."""
        order = np.r_[self.frequencies, np.delete(np.arange(noise.size), self.frequencies)]
        variances = noise.ravel()[order].astype(np.float32)
        gates, leaves, trust = _tuned(self, variances[: len(self.frequencies)].tobytes())

        def recall(cues: np.ndarray) -> np.ndarray:
            labels, count = np.zeros(len(cues), np.int64), 1
            for gate in gates:
                labels, count = cells.likeliest(cues, labels, count, gate), len(gate.probes)
            cells.settle(cues, labels, leaves, variances)
            return trust[labels]

        axes = patches.basis(self.channels).take(order, axis=1)
        return patches.averaged(image, every, axes, recall, wanted)

    def convexity(self) -> Condition:
        """With no negative variance, each cell's energy is a bowl, with one state to settle on."""
        patterns, ridges, _ = self.levels[-1]
        holds = bool(np.isfinite(patterns).all() and np.all(ridges >= 0))
        return Condition("convex", holds, "the energy of each cell has a single minimum")

    @cached_property
    def _gates(self) -> list[Cells]:
        return [level.cut(GATE_RANK) for level in self.levels]

    def to_bytes(self) -> bytes:
        """An npz file. Each pattern is 8-bit integers and a step."""
        arrays: dict = {
            "settings": [self.channels, len(self.levels), self.scales, self.self_memory],
            "frequencies": self.frequencies,
            "gain": self.gain,
        }
        for n, (patterns, ridges, shares) in enumerate(self.levels):
            # Steps finer than this would only store noise.
            steps = np.maximum(np.abs(patterns).max(axis=2, keepdims=True) / 127, 0.25)
            arrays[f"patterns{n}"] = np.rint(patterns / steps).astype(np.int8)
            arrays |= {f"steps{n}": steps, f"shares{n}": shares}
            arrays[f"deviations{n}"] = np.sqrt(ridges).astype(np.float16)
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> PatchMemory:
        saved = np.load(io.BytesIO(data))
        channels, depth, scales, self_memory = saved["settings"].tolist()
        gain = float(saved["gain"])
        levels = tuple(
            Cells(
                saved[f"patterns{n}"] * saved[f"steps{n}"],
                saved[f"deviations{n}"].astype(np.float32) ** 2,
                saved[f"shares{n}"],
            )
            for n in range(depth)
        )
        return cls(channels, saved["frequencies"], levels, scales, bool(self_memory), gain)


class Unmixed:
    """A grey memory for an image of any channels, which it recalls along their principal axes."""

    def __init__(self, grey: PatchMemory) -> None:
        self._grey, self.scales, self.self_memory = grey, grey.scales, grey.self_memory

    def recalled(
        self, image: np.ndarray, noise: np.ndarray, every: int, wanted: np.ndarray | None = None
    ) -> np.ndarray:
        axes = patches.principal_axes(image[::3, ::3].reshape(-1, image.shape[2]).astype(float))
        shares = (patches.cosines(len(axes)) @ axes) ** 2
        noises = (noise @ shares).astype(np.float16 if noise.max() < 6e4 else np.float32).T
        planes = [
            self._grey.recalled(image @ axis[:, None], np.maximum(own, 1e-4), every, wanted)
            for axis, own in zip(axes.T.astype(np.float32), noises, strict=True)
        ]
        return np.concatenate(planes, axis=2) @ axes.T.astype(np.float32)


Recalls = PatchMemory | Unmixed


def suited(memory: PatchMemory | None, channels: int) -> Recalls:
    """What recalls images of so many channels, with this memory or the built-in one."""
    memory = memory or built_in(channels)
    if memory.channels not in (1, channels):
        raise LearningError(
            f"has {channels} channel{'s' * (channels > 1)}, but the bank's examples have "
            f"{memory.channels}; convert it, or use a bank of its own kind"
        )
    return memory if memory.channels == channels else Unmixed(memory)


def built_in(channels: int) -> PatchMemory:
    """The memory that comes with the package: of colour patches for RGB, and else of grey ones."""
    return _shipped("colour" if channels == 3 else "grey")


@cache
def _shipped(name: str) -> PatchMemory:
    return PatchMemory.from_bytes(files(__package__).joinpath(f"{name}.npz").read_bytes())


@lru_cache(9)  # three scales and five steps of refilling; some 25 MB each
def _tuned(memory: PatchMemory, noise: bytes) -> tuple[list[Tuned], Tuned, np.ndarray]:
    """Each level as a gate; the leaves in full; and how much each leaf's states are to count."""
    variances = np.frombuffer(noise, np.float32)
    jobs = [(gate, _GATE_NOISE * variances) for gate in memory._gates]
    leaves, *gates = spread(
        lambda job: job[0].under(job[1]), [(memory.levels[-1], variances), *jobs]
    )
    return gates, leaves, leaves.doubts(variances) ** np.float32(-0.25)
