"""Store four photos, and recall them from a noisy cue, a covered one and a stranger."""

from pathlib import Path
from tempfile import TemporaryDirectory

from memory_service import Store

samples = Path(__file__).parent
photos = sorted((samples / "photos").iterdir())

with TemporaryDirectory() as folder, Store(f"{folder}/memory.db") as store:
    bank = store.create_bank("photos", kind="image")
    bank.add(photos, ids=[path.stem for path in photos])
    for cue in sorted((samples / "cues").iterdir()):
        result = bank.recall(cue)
        print(f"{cue.name:13} {result.status:9} {result.id}")
