"""Repair of vectors that are near the stored ones, but new."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from learning.recall.repair import cell_size, mend
from learning.recall.shortlists import nearest
from memory_service.contents import Contents
from memory_service.kinds import Cue
from memory_service.kinds.columns import SPAN, ColumnScale

RepairStatus = Literal["intact", "repaired", "unknown"]


@dataclass(frozen=True, eq=False)
class Repair:
    """The answer to one reading. If it is `unknown`, nothing is changed."""

    status: RepairStatus
    #: float64. Trusted values are as they were brought; one that is still missing is NaN.
    values: np.ndarray
    #: The columns that were filled or replaced: names if the bank has them, else numbers from 0.
    changed: list[str] | list[int]

    def to_json(self) -> dict[str, Any]:
        values = [None if math.isnan(value) else value for value in self.values.tolist()]
        return {"status": self.status, "values": values, "changed": self.changed}


def repaired(contents: Contents, cue: Cue, allowed: np.ndarray | None) -> Repair:
    brought, known = cue.as_brought()
    known = np.ones(brought.shape, bool) if known is None else known
    values = np.where(known, brought.astype(np.float64), np.nan)
    if not len(contents) or (allowed is not None and not allowed.any()):
        return Repair("unknown", values, [])
    scale, index = contents.scale, contents.index
    assert isinstance(scale, ColumnScale)
    probe, among = scale.to_unit(brought[None]), index.alive if allowed is None else allowed
    [row] = scale.rows(brought[None])

    def near(trusted: np.ndarray) -> np.ndarray:
        caps = trusted[None] * (2 / SPAN)  # two spreads
        [found] = nearest(index, among, probe, caps, cell_size(len(known)))
        return scale.standard_of(index.rows[found[found >= 0]])

    def is_stored(column: int) -> bool:
        return bool(np.any(among & (index.rows[: len(among), column] == row[column])))

    mended = mend(scale.standard(brought), known, near, is_stored)
    if mended is None:
        return Repair("unknown", values, [])
    changed, names = np.flatnonzero(~mended.trusted).tolist(), contents.settings.columns
    values[changed] = scale.from_standard(mended.values)[changed]
    status: RepairStatus = "repaired" if changed else "intact"
    return Repair(status, values, [names[n] for n in changed] if names else changed)
