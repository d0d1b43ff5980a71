"""One revision of a bank in memory: its working copies, and the network learned from them."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from learning import Outcome, Recaller
from memory_service import arrays
from memory_service.kinds import Cue, Scale, kind_of
from memory_service.settings import Settings
from storage import Blob


class Learned(NamedTuple):
    scale: Scale
    recaller: Recaller

    def recall(self, cues: Sequence[Cue], limit: int) -> list[Outcome]:
        values = np.stack([self.scale.to_unit(cue) for cue in cues])
        outcomes = self.recaller.recall(values, np.stack([cue.known for cue in cues]), limit)
        seconds = {
            n: cue.second
            for n, cue in enumerate(cues)
            if cue.second and outcomes[n].verdict.status != "recalled"
        }
        if seconds:
            for n, second in zip(seconds, self.recall([*seconds.values()], limit), strict=True):
                outcomes[n] = max(outcomes[n], second, key=lambda one: one.verdict.confidence)
        return outcomes


class Contents:
    """Never changed once made, so recalls go on while a newer one is built.

    Patterns are in the order of their ids, so answers do not depend on the order of the writes.
    """

    def __init__(
        self,
        settings: Settings,
        revision: int = 0,
        ids: np.ndarray | None = None,
        working: np.ndarray | None = None,
    ) -> None:
        self.settings = settings
        self.kind = kind_of(settings)
        self.revision = revision
        self.ids = np.empty(0, object) if ids is None else ids
        self._working = np.empty((0, 0)) if working is None else working
        self._learned: Learned | None = None
        self._learning = threading.Lock()

    def __len__(self) -> int:
        return len(self.ids)

    def learned(self) -> Learned:
        """The certified network, learned on first use. There must be a pattern."""
        with self._learning:
            if self._learned is None:
                assert self.settings.encoding
                scale = self.kind.scale(self._working)
                encoding, rule = self.settings.encoding, self.settings.rule
                self._learned = Learned(scale, Recaller(scale.rows, scale.layout, encoding, rule))
            return self._learned

    def after(
        self, settings: Settings, revision: int, deleted: Sequence[str], written: Mapping[str, Blob]
    ) -> "Contents":
        """These contents with some patterns deleted, and then some written."""
        gone = self._positions(np.array([*deleted, *written], object))
        ids, parts = [np.delete(self.ids, gone)], [self._working]
        if len(gone):
            parts = [np.delete(self._working, gone, axis=0)]
        by_format = defaultdict(list)
        for id in sorted(written):
            by_format[written[id].format].append(id)
        for format, group in by_format.items():
            ids.append(np.array(group, object))
            parts.append(arrays.unpack(format, b"".join(written[id].data for id in group)))
        present = [n for n, part in enumerate(parts) if len(part)]
        if not present:
            return Contents(settings, revision)
        ids, parts = [ids[n] for n in present], self.kind.stack([parts[n] for n in present])
        merged_ids, merged = ids[0], parts[0]
        for more_ids, more in zip(ids[1:], parts[1:], strict=True):
            places = np.searchsorted(merged_ids, more_ids)
            merged_ids = np.insert(merged_ids, places, more_ids)
            merged = np.insert(merged, places, more, axis=0)
        return Contents(settings, revision, merged_ids, merged)

    def _positions(self, ids: np.ndarray) -> np.ndarray:
        """Where those of the ids are that are here."""
        if not len(self):
            return np.empty(0, np.intp)
        places = np.searchsorted(self.ids, ids).clip(max=len(self) - 1)
        return places[self.ids[places] == ids]
