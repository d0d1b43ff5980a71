import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from benchmarks.photos import bundled_photos, noisy
from memory_service import Store
from memory_service.cli import main
from tests.material import encoded


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "memory.db") as opened:
        yield opened


@pytest.fixture(scope="session")
def photos():
    """Twelve 48 x 48 colour photos. The last two are kept out of banks, as strangers."""
    pictures = bundled_photos(12, 48)
    pictures.flags.writeable = False
    return pictures


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, photos):
    """Runs a command in a folder that holds photos/ and their noisy copies in cues/."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MEMORY_SERVICE_DB", raising=False)
    for folder, pictures in ("photos", photos), ("cues", noisy(photos, 25)):
        Path(folder, "trip").mkdir(parents=True)
        for name, pixels in zip(["a.png", "b.PNG", "trip/c.png"], pictures, strict=False):
            Path(folder, name).write_bytes(encoded(pixels))
    for litter in ".DS_Store", "._a.png", "notes.txt":
        Path("photos", litter).write_text("not a picture")

    def command(line):
        monkeypatch.setattr(sys, "argv", ["memory-service", *line.split()])
        with pytest.raises(SystemExit) as exit:
            main()
        return Ran(exit.value.code, *capsys.readouterr())

    return command
