"""Learning a patch memory from clean images: each cell shares its patches among its children."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from learning.denoising import cells, patches
from learning.denoising.cells import Cells
from learning.denoising.memory import GATE_RANK, PatchMemory
from learning.runtime import spread

#: Patches for each child on which the rounds are run; all are then shared out once.
_SAMPLE = 2000
#: Cells are told apart under noise of this variance, so that none is spent on what noise hides.
_FLOOR = 10.0
#: A ridge that lets a frequency pass untouched. Cells hold shapes, at any brightness.
_FREE = 1e9


def learn(
    images: Sequence[np.ndarray],
    tree: Sequence[int] = (32, 32),
    count: int = 2_000_000,
    size: int = 96,
    rank: int = 44,
    rounds: int = 8,
) -> PatchMemory:
    """From `count` patches, a memory whose levels branch as `tree` says.

    Its leaves have `rank` patterns, over the `size` strongest frequencies.
    """
    rng, channels = np.random.default_rng(0), images[0].shape[2]
    basis = patches.basis(channels)
    power = np.mean(_drawn(images, min(count, 50_000), basis, rng) ** 2, axis=0)
    power[:channels] = np.inf
    frequencies = np.sort(np.argsort(-power)[:size])
    drawn = _drawn(images, count, basis.take(frequencies, axis=1), rng)
    drawn[:, :channels] = 0

    levels, families = [], [np.arange(len(drawn))]
    for depth, children in enumerate(tree, 1):
        split = partial(_split, drawn, rounds, children, rank if depth == len(tree) else GATE_RANK)
        parts = spread(split, families)
        levels.append(Cells(*map(np.concatenate, zip(*(own for own, _ in parts), strict=True))))
        levels[-1].ridges[:, :channels] = _FREE
        families = [family for _, shared in parts for family in shared]
    return PatchMemory(channels, frequencies, tuple(levels))


def _drawn(
    images: Sequence[np.ndarray], count: int, axes: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Random patches along the axes, as many from each image."""
    each = -(-count // len(images))
    drawn = np.empty((len(images), each, axes.shape[1]), np.float32)
    for image, own in zip(images, drawn, strict=True):
        corners = rng.integers(np.subtract(image.shape[:2], patches.SIDE - 1), size=(each, 2))
        own[:] = patches.projected(image, corners, axes)
    return drawn.reshape(-1, axes.shape[1])


def _split(
    drawn: np.ndarray, rounds: int, children: int, rank: int, family: np.ndarray
) -> tuple[Cells, list[np.ndarray]]:
    """Hard expectation-maximisation: the children's cells, and the patches that go to each."""
    rng = np.random.default_rng(len(family))
    sample = drawn[rng.permutation(family)[: _SAMPLE * children]]
    parent = sample.T @ sample / max(len(sample), 1)

    def grouped(labels: np.ndarray) -> list[np.ndarray]:
        order, starts = cells.members(labels, children)
        return np.split(order, starts[1:-1])

    def holding(source: np.ndarray, groups: list[np.ndarray], rank: int) -> Cells:
        sizes = np.array([len(group) + 1.0 for group in groups])
        # The parent counts as one more patch, so that a cell of few does not trust them wholly.
        sums = np.stack([(own := source[group]).T @ own + parent for group in groups])
        return Cells.holding(sums / sizes[:, None, None].astype("f4"), sizes / sizes.sum(), rank)

    def chosen(source: np.ndarray, among: Cells) -> np.ndarray:
        even = among._replace(shares=np.ones(children, np.float32))  # or the largest takes all
        tuned = even.under(np.full(len(parent), _FLOOR))
        return cells.likeliest(source, np.zeros(len(source), np.int64), 1, tuned)

    # Blank patches have no direction to start a cell from.
    shaped = np.vstack([sample[np.abs(sample).max(axis=1, initial=0) > 1], parent[:1]])
    seeds = shaped[rng.integers(len(shaped), size=children)]
    labels = np.abs(sample @ seeds.T / (1e-3 + np.linalg.norm(seeds, axis=1))).argmax(axis=1)
    for _ in range(rounds):
        found = holding(sample, grouped(labels), 2 * GATE_RANK)
        labels = chosen(sample, found)
    labels = np.concatenate(
        [chosen(drawn[part], found) for part in np.array_split(family, 1 + len(family) // 2**16)]
    )
    groups = [family[group] for group in grouped(labels)]
    return holding(drawn, groups, rank), groups
