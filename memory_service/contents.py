"""One revision of a bank in memory: its index, and the network learned from it."""

import threading
from collections.abc import Collection, Mapping, Sequence
from hashlib import blake2b
from itertools import groupby

import numpy as np

from learning import Index, Recaller
from learning.recall.index import with_room
from memory_service import arrays
from memory_service.filters import Fields
from memory_service.kinds import Scale, kind_of
from memory_service.settings import Settings
from storage import Blob


def keys_of(ids: Collection[str]) -> np.ndarray:
    """A number for each id, by which patterns are ordered whatever the order of the writes."""
    digests = b"".join([blake2b(id.encode(), digest_size=8).digest() for id in ids])
    return np.frombuffer(digests, "<u8")


class Contents:
    """Never changed once made, so recalls go on while a newer one is built.

    A successor shares its arrays and appends to them, so positions hold until the next reload.
    """

    scale: Scale
    index: Index

    def __init__(
        self, settings: Settings, revision: int = 0, working: Mapping[str, Blob] | None = None
    ) -> None:
        self.settings = settings
        self.kind = kind_of(settings)
        self.revision = revision
        #: By position, deleted ones too.
        self.ids = np.array(list(working or ()), object)
        self._count = len(self.ids)
        self.fields = Fields()
        self._learned: Recaller | None = None
        self._learning = threading.Lock()
        if working:
            keys, blobs = keys_of(working), list(working.values())
            self.scale = self.kind.scale(_Unpacked(blobs), keys)
            self.index = Index.of(self.scale.layout, self._rows(blobs), keys)

    def __len__(self) -> int:
        return self._count

    def learned(self) -> Recaller:
        """The certified network, learned on first use. There must be a pattern."""
        with self._learning:
            if self._learned is None:
                assert self.settings.encoding
                self._learned = Recaller(self.index, self.settings.encoding, self.settings.rule)
            return self._learned

    @property
    def is_quick(self) -> bool:
        """Whether a first look at a cue takes only about a millisecond."""
        if self._learned is None or self._learned.settler:
            return False
        return self.index.rows.shape[1] <= 2**12 and self.index.codes[0].nbytes <= 2**23

    def positions(self, ids: Collection[str]) -> np.ndarray:
        """Where those of the ids are that are here."""
        if not len(self):
            return np.empty(0, np.intp)
        alive, wanted = self.index.alive, set(ids)
        likely = np.flatnonzero(np.isin(self.index.keys[: len(alive)], keys_of(ids)) & alive)
        return likely[np.array([id in wanted for id in self.ids[likely]], bool)]

    def after(
        self, revision: int, deleted: Sequence[str], written: Mapping[str, Blob]
    ) -> Contents | None:
        """These contents with some patterns deleted, and then some written.

        None if the whole bank must be read again. Call it only on the newest contents.
        """
        touched, blobs = [*deleted, *written], list(written.values())
        formats = [blob.format for blob in blobs]
        if not len(self) or self.scale.outdated_by(keys_of(touched), formats):
            return None
        gone, used = self.positions(touched), len(self.index.alive)
        count = len(self) - len(gone) + len(written)
        if count < 0.6 * (used + len(written)):  # too many deleted rows would be kept
            return None
        newer = Contents(self.settings, revision)
        newer.scale, newer.index, newer._count = self.scale, self.index.minus(gone), count
        newer.fields = self.fields
        newer.ids = with_room(self.ids, used + len(written))
        if written:
            newer.ids[used : used + len(written)] = list(written)
            newer.index = newer.index.plus(newer._rows(blobs), keys_of(written))
        return newer

    def _rows(self, blobs: list[Blob]) -> np.ndarray:
        parts = []
        step = max(1, 2**20 // len(blobs[0].data))
        for start in range(0, len(blobs), step):
            for format, alike in groupby(blobs[start : start + step], lambda blob: blob.format):
                data = b"".join([blob.data for blob in alike])
                parts.append(self.scale.rows(arrays.unpack(format, data)))
        return np.concatenate(parts)


class _Unpacked(Sequence[np.ndarray]):
    """Working copies, each unpacked only if it is asked for."""

    def __init__(self, blobs: list[Blob]) -> None:
        self._blobs = blobs

    def __len__(self) -> int:
        return len(self._blobs)

    def __getitem__(self, n: int) -> np.ndarray:  # type: ignore[override]
        return arrays.unpack(*self._blobs[n])[0]
