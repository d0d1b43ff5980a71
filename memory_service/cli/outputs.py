"""Writing answers to a folder, under the names of their inputs."""

import os
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from memory_service import arrays, images
from memory_service.cli.inputs import File, Inputs, Item
from memory_service.results import Pattern


class Outputs:
    def __init__(self, folder: Path, inputs: Inputs, also_read: Sequence[Path]) -> None:
        self._folder = folder
        self._inputs = inputs
        read = [*also_read, *(file.path for file in inputs.files)]
        self._taken = {_identity(path): "an input" for path in read if path.exists()}

    def write(self, items: Sequence[Item], originals: Mapping[int, Pattern]) -> None:
        """`originals` has those that were recalled, by the `id()` of their items."""
        if self._inputs.kind == "image":
            for item in items:
                if original := originals.get(id(item)):
                    self._save(item.file, *_image_file(original))
        elif originals:
            # A batch is one table, whose rows keep their places.
            blank = np.full(next(iter(originals.values())).values.shape, np.nan)
            found = (originals.get(id(item)) for item in items)
            rows = np.stack([original.values if original else blank for original in found])
            alone = items[0].label == str(items[0].file.path)
            self._save(items[0].file, ".npy", arrays.to_npy(rows[0] if alone else rows))

    def _save(self, cue: File, suffix: str, data: bytes) -> None:
        if path := self.claim(cue, Path(cue.name).with_suffix(suffix)):
            write_whole(path, data)
            self._taken[_identity(path)] = f"the answer to {cue.path}"

    def is_input(self, path: Path) -> bool:
        return self._taken.get(_identity(path)) == "an input"

    def claim(self, cue: File, name: Path) -> Path | None:
        """The path for an answer; None, with a complaint, if it is an input or another answer."""
        path = self._folder / name
        if owner := self._taken.get(_identity(path)):
            self._inputs.fail(
                f"the answer to {cue.path} would overwrite {path}, which is {owner}; "
                "choose another --out"
            )
            return None
        self._taken[_identity(path)] = f"the answer to {cue.path}"
        return path


def write_whole(path: Path, data: bytes) -> None:
    """Whenever the process dies, the path holds all of the data or what it held before."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{zlib.crc32(os.fsencode(path.name)):08x}.part")
    try:
        with part.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _image_file(pattern: Pattern) -> tuple[str, bytes]:
    """A suffix and bytes that lose nothing of the original."""
    if pattern.file and pattern.media_type:
        return images.SUFFIXES[pattern.media_type][0], pattern.file
    values = pattern.values
    if values.dtype in (np.uint8, np.uint16) and values[0, 0].size <= 4:
        return ".png", pattern.to_png()
    return ".npy", arrays.to_npy(values)


def _identity(path: Path) -> tuple[int, int] | Path:
    """The same for every name of one file."""
    if not path.exists():
        return path
    status = path.stat()
    return status.st_dev, status.st_ino
