"""What every kind of bank does with its patterns and cues."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from learning import Effort, Index, Layout
from memory_service import arrays, images, limits
from memory_service.errors import TooLarge, Unusable
from memory_service.settings import Settings
from storage import Blob


class Given(NamedTuple):
    """A pattern, cue or mask as it was brought."""

    values: np.ndarray
    missing: np.ndarray | None
    #: The image file that it came from.
    file: Blob | None


class Reading(NamedTuple):
    """A cue at the working shape, flat: as it was brought, or a guess at what it was before."""

    values: np.ndarray
    #: None if all is.
    known: np.ndarray | None
    altered: bool = False
    #: From the trust in this reading's values, and the state, to the trust in the cue's own.
    undo: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None


class Cue(NamedTuple):
    reading: Reading
    dtype: np.dtype
    #: Its values at their own size, and which are known. They are read again, as they may be large.
    as_brought: Callable[[], tuple[np.ndarray, np.ndarray | None]]


#: Readings to try together, and how hard.
Step = tuple[Effort, list[Reading]]


class Scale(ABC):
    """The map between a bank's working copies and the 0 to 1 scale of the encodings."""

    layout: Layout

    @abstractmethod
    def outdated_by(self, keys: np.ndarray, formats: Sequence[str]) -> bool:
        """Whether it may change if these patterns go, or are written in these formats."""

    @abstractmethod
    def rows(self, working: np.ndarray) -> np.ndarray:
        """A stack of working copies, as an `Index` takes them."""

    @abstractmethod
    def to_unit(self, values: np.ndarray) -> np.ndarray:
        """A stack of readings' values, as float32."""

    @abstractmethod
    def from_state(self, state: np.ndarray, dtype: np.dtype, reading: Reading) -> np.ndarray:
        """A settled state in the units of its cue."""

    def plan(self, cue: Cue, index: Index, allowed: np.ndarray | None) -> Iterator[Step]:
        """What to try, in order, while a cue is still in doubt after the first quick look."""
        yield Effort.THOROUGH, [cue.reading]


class Kind(ABC):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def read(self, item: Any) -> Given:
        """The item's numbers, checked to be of this kind."""

    @abstractmethod
    def shape_for(self, first: Given) -> tuple[int, ...]:
        """The working shape, where the first pattern has to choose it."""

    @abstractmethod
    def is_single(self, array: np.ndarray) -> bool:
        """Whether an array given as a stack is really one pattern."""

    @abstractmethod
    def scale(self, working: Sequence[np.ndarray], keys: np.ndarray) -> Scale: ...

    @abstractmethod
    def working(self, values: np.ndarray) -> np.ndarray:
        """The working copy of a pattern."""

    @abstractmethod
    def distance(self, working: np.ndarray, cue: Cue) -> float:
        """Any measure by which working copies can be put in order of nearness to a cue."""

    @abstractmethod
    def _reading(self, values: np.ndarray, known: np.ndarray | None) -> Reading: ...

    @abstractmethod
    def _mask(self, mask: Given, cue: np.ndarray) -> np.ndarray:
        """Where the cue is to be trusted, in the cue's own shape."""

    def pattern(self, item: Any) -> tuple[Blob, Blob]:
        """The original and the working copy to store."""
        given = self.read(item)
        if given.missing is not None:
            raise Unusable("holds NaN or a missing value, which only a cue may; fill it in")
        original = given.file or Blob(*arrays.pack(given.values))
        if len(original.data) > limits.BYTES:
            raise Unusable(f"is over {limits.BYTES:,} bytes; scale it down", TooLarge)
        return original, Blob(*arrays.pack(self.working(given.values)))

    def cue(self, item: Any, mask: Any) -> Cue:
        as_brought = partial(self._as_brought, item, mask)
        values, known = as_brought()
        return Cue(self._reading(values, known), values.dtype, as_brought)

    def _as_brought(self, item: Any, mask: Any) -> tuple[np.ndarray, np.ndarray | None]:
        values, missing, _ = self.read(item)
        known = self.known(values, missing, mask)
        return values if known is None else np.where(
            known, values, np.zeros((), values.dtype)
        ), known

    def known(self, values: np.ndarray, missing: np.ndarray | None, mask: Any) -> np.ndarray | None:
        """Where the values are neither missing nor masked; None if nothing says so."""
        known = None if missing is None else ~missing
        if mask is not None:
            try:
                trusted = self._mask(read(mask), values)
            except Unusable as problem:
                raise Unusable(f"has a mask that {problem}", problem.kind) from None
            known = trusted if known is None else known & trusted
        if known is not None and not known.any():
            raise Unusable("has only masked or missing values; a mask is True where to trust it")
        return known


def read(item: Any) -> Given:
    """Numbers from an array, lists, a Pillow image, or a file's path or bytes.

    A string is never taken for a path, so that no request can name a file on the server.
    """
    if isinstance(item, str):
        raise Unusable("is text; give numbers, a file's bytes, or a pathlib.Path")
    file = None
    if isinstance(item, os.PathLike):
        item = images.read_bytes(Path(item))
    if isinstance(item, Image.Image):
        item = images.from_pillow(item)
    elif isinstance(item, bytes) and item.startswith(arrays.NPY_MAGIC):
        item = arrays.from_npy(item)
    elif isinstance(item, bytes):
        pixels, media_type = images.decode(item)
        item, file = pixels, Blob(media_type, item)
    return Given(*arrays.as_numbers(item), file)
