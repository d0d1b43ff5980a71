"""What a bank gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from learning.dynamics import Stop
from learning.recall.outcome import Status
from memory_service import arrays, images, pixels
from memory_service.errors import about
from storage import Blob

ARRAYS = "pattern", "state", "damage"


@dataclass(frozen=True)
class Pattern:
    """A stored original."""

    id: str
    metadata: Any
    _original: Blob = field(repr=False)

    @cached_property
    def values(self) -> np.ndarray:
        """The array that was stored, bit for bit, or the pixels of the file."""
        if self.file is None:
            return arrays.unpack(*self._original)[0].copy()
        with about(f"pattern {self.id!r}"):
            return images.decode(self.file)[0]

    @property
    def file(self) -> bytes | None:
        """The bytes of the image file, if it was stored from one."""
        return None if self.media_type is None else self._original.data

    @property
    def media_type(self) -> str | None:
        return None if arrays.is_packed(self._original.format) else self._original.format

    def to_png(self) -> bytes:
        """An image as a PNG file: the stored one if it is such."""
        if self.media_type == "image/png":
            return self._original.data
        with about(f"pattern {self.id!r}"):
            return images.to_png(pixels.displayable(self.values))


class Candidate(NamedTuple):
    id: str
    #: The share of the information in the cue that the pattern explains: 1 if they are equal.
    similarity: float


@dataclass(frozen=True, eq=False)
class Result:
    """The answer to one cue. `id`, `pattern` and `metadata` are None unless it is `recalled`."""

    status: Status
    confidence: float
    #: Best first, whatever the status.
    candidates: list[Candidate]
    original: Pattern | None
    #: These give `state` and `damage`, which few callers look at.
    _state: Callable[[], np.ndarray] | None = field(repr=False)
    _damage: Callable[[], np.ndarray] | None = field(repr=False)
    sweeps: int
    #: At the start, and after each sweep.
    energy: list[float] = field(repr=False)
    stopped: Stop | None
    #: Of the bank.
    kind: str = field(repr=False)

    @cached_property
    def state(self) -> np.ndarray | None:
        """What the network settled on, at the working shape, in the cue's type.

        None if there was no pattern to compare.
        """
        return self._state() if self._state else None

    @cached_property
    def damage(self) -> np.ndarray | None:
        """For each pixel or column of the cue, from 0 to 1: how far it was distrusted."""
        return self._damage() if self._damage else None

    @property
    def id(self) -> str | None:
        return self.original.id if self.original else None

    @property
    def pattern(self) -> np.ndarray | None:
        return self.original.values if self.original else None

    @property
    def metadata(self) -> Any:
        return self.original.metadata if self.original else None

    def to_json(self, include: tuple[str, ...] = ()) -> dict[str, Any]:
        """The fields as plain values. An image's arrays come only if they are included."""
        names = "status", "id", "metadata", "confidence", "sweeps", "energy", "stopped"
        fields = {name: getattr(self, name) for name in names}
        fields["candidates"] = [candidate._asdict() for candidate in self.candidates]
        for name in ARRAYS:
            wanted = name in include or (self.kind != "image" and name != "damage")
            array = getattr(self, name) if wanted else None
            fields[name] = None if array is None else array.tolist()
        return fields
