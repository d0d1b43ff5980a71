"""From the files and folders named on the command line to patterns and cues."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from memory_service import arrays, images, tables
from memory_service.cli.terminal import complain
from memory_service.errors import InvalidInput, about

_IMAGE_SUFFIXES = {suffix for suffixes in images.SUFFIXES.values() for suffix in suffixes}
_SUFFIXES = {"image": {*_IMAGE_SUFFIXES, ".npy"}, "vector": {*tables.TEXT_SUFFIXES, ".npy"}}
_SUFFIXES |= {"code": _SUFFIXES["vector"], "patch": _SUFFIXES["image"]}
#: Images are taken in batches of at most this many files, or bytes.
_BATCH_FILES, _BATCH_BYTES = 1000, 2**28


class File(NamedTuple):
    path: Path
    #: Its path below the folder that was named, or its own name.
    name: str


class Item(NamedTuple):
    file: File
    id: str
    #: How the user would name it: the path, and for a table the row.
    label: str
    value: Any


class Inputs:
    """The inputs of one command. Those that fail are reported, and the rest go on."""

    def __init__(
        self, paths: Sequence[Path], kind: str | None, without: Path | None = None
    ) -> None:
        """`without` is a folder of outputs, which are no inputs though it lies in a named one."""
        self.failures = 0
        found = [(path, _walk(path, without)) for path in paths]
        self.kind = kind or _kind([file.path for _, files in found for file in files])
        self.files: list[File] = []
        suffixes = _SUFFIXES.get(self.kind, set())
        for path, files in found:
            if path.is_dir():
                files = [file for file in files if file.path.suffix.lower() in suffixes]
                if not files:
                    self.fail(f"{path} holds no {self.kind} files; name a folder that does")
            self.files += files

    def fail(self, message: str) -> None:
        self.failures += 1
        complain(message)

    def first_table(self) -> tables.Table | None:
        """Of those that can be read."""
        for file in self.files if self.kind == "vector" else ():
            try:
                return _table(file)
            except InvalidInput:
                continue  # reported when its turn comes
        return None

    def batches(
        self, columns: Sequence[str] | None, shape: tuple[int, ...] | None
    ) -> Iterator[list[Item]]:
        return self._images() if self.kind in ("image", "patch") else self._vectors(columns, shape)

    def without_failures[T](
        self, items: list[Item], call: Callable[[list[Item]], T]
    ) -> tuple[list[Item], T]:
        """Call with a batch, and again without those that it refuses."""
        while True:
            try:
                return items, call(items)
            except InvalidInput as error:
                if not error.failures:
                    raise
                for position, problem in error.failures.items():
                    self.fail(f"{items[position].label} {problem}")
                items = [item for n, item in enumerate(items) if n not in error.failures]

    def _images(self) -> Iterator[list[Item]]:
        batch: list[Item] = []
        size = 0
        for file in self.files:
            batch.append(Item(file, file.name, str(file.path), file.path))
            size += file.path.stat().st_size if file.path.is_file() else 0
            if len(batch) == _BATCH_FILES or size > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _vectors(
        self, columns: Sequence[str] | None, shape: tuple[int, ...] | None
    ) -> Iterator[list[Item]]:
        """One batch for each file."""
        for file in self.files:
            try:
                table = _table(file)
            except InvalidInput as error:
                self.fail(str(error))
                continue
            if table.values.ndim == 1 or table.values.shape == shape:  # a code's grid is one cue
                yield [Item(file, file.name, str(file.path), table.values)]
                continue
            lacking = shape[0] - table.values.shape[1] if shape else 0
            dead = lacking if 0 < lacking <= table.blanks and not table.columns else 0
            rows: list[Any] = [
                np.append(row, [np.nan] * dead) if dead else row for row in table.values
            ]
            if columns and table.columns:  # by name, so that their order does not matter
                rows = [dict(zip(table.columns, row, strict=True)) for row in rows]
            marks = table.ids or range(1, len(rows) + 1)
            ids = table.ids or [f"{file.name}:{mark}" for mark in marks]
            yield [
                Item(file, id, f"{file.path}:{mark}", row)
                for id, mark, row in zip(ids, marks, rows, strict=True)
            ]


def _table(file: File) -> tables.Table:
    with about(str(file.path)):
        return tables.read_table(file.path)


def _walk(path: Path, without: Path | None) -> list[File]:
    if not path.is_dir():
        return [File(path, path.name)]
    files = (
        File(p, p.relative_to(path).as_posix()) for p in sorted(path.rglob("*")) if p.is_file()
    )
    if without and path.resolve() in without.resolve().parents:
        below = without.resolve().relative_to(path.resolve())
        files = (file for file in files if not Path(file.name).is_relative_to(below))
    return [file for file in files if "/." not in f"/{file.name}"]


def _kind(paths: list[Path]) -> str:
    """The kind of bank that suits the files."""
    suffixes = {path.suffix.lower() for path in paths}
    if suffixes & _IMAGE_SUFFIXES or not suffixes & _SUFFIXES["vector"]:
        return "image"
    for path in (path for path in paths if path.suffix.lower() == ".npy"):
        try:
            with about(str(path)):
                return "image" if arrays.from_npy(images.read_bytes(path)).ndim > 2 else "vector"
        except InvalidInput:
            continue
    return "vector"
