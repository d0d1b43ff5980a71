"""A bank's patterns in memory: compact rows, and the codes by which they are scanned."""

from dataclasses import dataclass, replace

import numpy as np

from learning.recall import sketches
from learning.recall.arithmetic import F
from learning.recall.lanes import LANES
from learning.runtime import slices, spread

#: Pictures at least this large are taken for whole photos, of which crops and turns are sought.
_PHOTO_SIDE = 48
#: A bank's statistics come from the patterns with the lowest keys: a sample that depends on no
#: order, and that a write to a large bank seldom touches.
SAMPLE = 128


@dataclass(frozen=True)
class Layout:
    """What the values of a pattern mean."""

    #: (height, width, channels) of a picture, or (length,) of a vector.
    shape: tuple[int, ...]

    @property
    def is_picture(self) -> bool:
        return len(self.shape) == 3

    @property
    def is_photo(self) -> bool:
        return self.is_picture and min(self.shape[:2]) >= _PHOTO_SIDE

    @property
    def channels(self) -> int:
        return self.shape[2] if self.is_picture else 1

    @property
    def slope_grid(self) -> int:
        return 16 if self.is_photo else 8

    def tones(self, values: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first code to be scanned, and its caps."""
        if self.is_picture:
            shape = -1, *self.shape
            return sketches.tones(values.reshape(shape), known.reshape(shape), sketches.WHOLE)
        return sketches.samples(values, known)


def unit_values(rows: np.ndarray) -> np.ndarray:
    """Unsigned integers as float32 from 0 to 1."""
    return np.divide(rows, 256**rows.itemsize - 1, dtype=F)


def with_room(buffer: np.ndarray, needed: int) -> np.ndarray:
    """The buffer if it has so many rows, or else a longer copy with some to spare."""
    if needed <= len(buffer):
        return buffer
    longer = np.zeros((needed + needed // 8, *buffer.shape[1:]), buffer.dtype)
    longer[: len(buffer)] = buffer
    return longer


@dataclass(frozen=True)
class Index:
    """Its successors write to the spare room of its arrays, so only the newest may be extended."""

    layout: Layout
    #: uint8 or uint16 values that span their type's range.
    rows: np.ndarray
    #: Distinct numbers that order patterns which are equally near, however they were added.
    keys: np.ndarray
    #: Tones, and for pictures slopes: (patterns / LANES, bytes, LANES).
    codes: tuple[np.ndarray, ...]
    #: For each row in use, whether it has not been deleted.
    alive: np.ndarray
    #: For vectors: those in which the patterns with the lowest keys vary most.
    directions: np.ndarray | None

    @staticmethod
    def of(layout: Layout, rows: np.ndarray, keys: np.ndarray | None = None) -> Index:
        """There must be at least one row."""
        keys = np.arange(len(rows), dtype=np.uint64) if keys is None else keys
        codes = (np.empty((0, code.shape[1], LANES), np.uint8) for code in _codes(layout, rows[:1]))
        directions = None
        if not layout.is_picture:
            directions = _main_directions(unit_values(rows[keys.argsort()[:SAMPLE]]))
        empty = Index(layout, rows[:0], keys[:0], tuple(codes), np.empty(0, bool), directions)
        return empty.plus(rows, keys)

    def plus(self, rows: np.ndarray, keys: np.ndarray) -> Index:
        used = len(self.alive)
        total = used + len(rows)
        codes = tuple(with_room(blocks, -(-total // LANES)) for blocks in self.codes)
        alive = np.concatenate([self.alive, np.ones(len(rows), bool)])
        roomy_rows, roomy_keys = with_room(self.rows, total), with_room(self.keys, total)
        grown = replace(self, rows=roomy_rows, keys=roomy_keys, codes=codes, alive=alive)
        grown.rows[used:total], grown.keys[used:total] = rows, keys

        def sketch(part: slice) -> None:
            block, lane = np.divmod(used + np.arange(part.start, part.stop), LANES)
            for blocks, code in zip(codes, _codes(self.layout, rows[part]), strict=True):
                blocks[block, :, lane] = code

        spread(sketch, slices(len(rows), max(1, 2**18 // rows.shape[1])))
        return grown

    def minus(self, positions: np.ndarray) -> Index:
        alive = self.alive.copy()
        alive[positions] = False
        return replace(self, alive=alive)


def _main_directions(sample: np.ndarray) -> np.ndarray:
    """Orthonormal rows, for at most a third of all directions."""
    centred = sample - sample.mean(axis=0, dtype=float)
    powers, blends = np.linalg.eigh(centred @ centred.T)
    kept = np.flatnonzero(powers > 1e-9)[::-1][: sample.shape[1] // 3]
    return np.ascontiguousarray((blends[:, kept] / np.sqrt(powers[kept])).T @ centred, F)


def _codes(layout: Layout, rows: np.ndarray) -> list[np.ndarray]:
    values, known = unit_values(rows), np.ones(rows.shape, F)
    codes = [layout.tones(values, known)[0]]
    if layout.is_picture:
        greys = sketches.grey(values.reshape(-1, *layout.shape), known.reshape(-1, *layout.shape))
        codes.append(sketches.slopes(*greys, sketches.WHOLE, layout.slope_grid)[0])
    return codes
