"""A bank of clean examples, from which a patch memory is learned for `denoise`."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

import storage
from learning import PatchMemory
from learning.denoising.fitting import fitted
from memory_service.bank import Bank, translated_errors
from memory_service.certificates import BankCertificate
from memory_service.errors import InvalidInput, NotFound
from memory_service.kinds.patch import PatchKind

_FORMAT = "patch-memory/1"


class PatchBank(Bank):
    #: The revision of the bank, and what was learned from it.
    _learned: tuple[int, PatchMemory] | None = None

    def learn(self) -> None:
        self.memory()

    def memory(self) -> PatchMemory:
        """What the examples teach. It is learned once for each revision, and stored."""
        with self._solving, translated_errors(self.name):
            while not self._learned or self._learned[0] != self.revision:
                revision = self.revision
                # Either is raised if the bank is written to meanwhile.
                with suppress(storage.Stale, NotFound):
                    self._learned = revision, PatchMemory.from_bytes(self._saved(revision).data)
            return self._learned[1]

    def _saved(self, revision: int) -> storage.Blob:
        saved = self._database.patch_memory(self.uuid)
        if saved and saved.format == _FORMAT:
            return saved
        # Shuffled, as a large bank is not read to the end, but alike for the same ids.
        ids = sorted(self.ids(), key=lambda id: zlib.crc32(id.encode()))
        if not ids:
            raise InvalidInput(f"bank {self.name!r} has no examples; store some clean images in it")
        saved = storage.Blob(_FORMAT, fitted(self._examples(ids), len(ids)).to_bytes())
        self._database.put_patch_memory(self.uuid, saved, revision)
        return saved

    def _examples(self, ids: list[str]) -> Iterator[tuple[np.ndarray, float]]:
        kind = PatchKind(self._current_settings())
        return (kind.example(self.get(id).values) for id in ids)

    def certificate(self) -> BankCertificate:
        count = len(self)
        if not count:
            return BankCertificate((), count=0, capacity=None)
        memory = self.memory()
        learned = (
            f"{len(memory.levels[-1].shares):,} cells, used at {memory.scales} of 3 scales "
            f"{'with' if memory.self_memory else 'without'} self-memory, which beat the built-in "
            f"memory by {memory.gain:.1f} dB on examples held out"
        )
        if not memory.gain:
            learned = "nothing that beats the built-in memory, so that is used; add more examples"
        return BankCertificate((memory.convexity(),), count=count, capacity=None, learned=learned)

    def _recall(
        self, cues: Iterable[Any], masks: Iterable[Any] | None, where: Any, limit: int
    ) -> NoReturn:
        raise InvalidInput(
            f"bank {self.name!r} holds examples for denoising; denoise with it, or recall from an "
            "image bank"
        )
