"""A note, in an output folder, of what has been done, so that a run can go on where it stopped."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

NAME = ".denoised.jsonl"


class Journal:
    """An entry holds only while the options, the input and the output are all as they were."""

    def __init__(self, folder: Path, options: list[Any]) -> None:
        self._path, self._options = folder / NAME, options
        self._entries: dict[str, dict[str, Any]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # a line that an interruption has cut short
                key, report = json.loads(line)
                self._entries[key] = report

    def report(self, source: Path, output: Path) -> dict[str, Any] | None:
        return self._entries.get(self._key(source, output)) if output.exists() else None

    def add(self, source: Path, output: Path, report: dict[str, Any]) -> None:
        with self._path.open("a") as file:
            file.write("\n" + json.dumps([self._key(source, output), report]))

    def _key(self, source: Path, output: Path) -> str:
        name = output.relative_to(self._path.parent).as_posix()
        return repr([name, stamp(source), stamp(output), self._options])


def stamp(path: Path) -> tuple[int, int]:
    """It changes whenever the file does."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns
