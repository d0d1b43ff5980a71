"""Whether a cue is a damaged copy of a pattern, or only nearest to it.

A network settles somewhere for any cue, so settling proves nothing. A damaged copy lies at the
pattern's end of the line to every rival, and what is left after subtracting the pattern looks
like noise. Each check gives a *strain*: its statistic over its limit, so that 1 is the verge.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from learning.verdict.bits import bit_strains
from learning.verdict.lines import LEAD, dimension, lines
from learning.verdict.pictures import picture_strain
from learning.verdict.vectors import Columns, vector_strain

Status = Literal["recalled", "ambiguous", "unknown"]

#: The share of the way to a rival that damage may carry a cue, beyond what noise explains.
_DRIFT = 0.3
#: The chance that a stranger falls as near to a pattern as a recalled cue must.
_CHANCE = 0.005


@dataclass(frozen=True)
class Verdict:
    status: Status
    confidence: float


@dataclass(frozen=True)
class Layout:
    """What the values of a pattern mean."""

    #: (height, width, channels) of a picture, or (length,) of a vector.
    shape: tuple[int, ...]
    #: For vectors of any numbers.
    columns: Columns | None = None
    #: Whether patterns hold only 0 and 1.
    bits: bool = False

    @property
    def channels(self) -> int:
        return self.shape[2] if len(self.shape) == 3 else 1


def judge(
    cue: np.ndarray, known: np.ndarray, shortlist: np.ndarray, layout: Layout, patterns: int
) -> Verdict:
    """Judge `shortlist[0]`, the nearest of so many patterns, as the source of the cue.

    All are flat values on the 0 to 1 scale.
    """
    pattern, count = shortlist[0], int(np.count_nonzero(known))
    residual = (np.clip(cue, -2, 3) - pattern) * known
    pictures = (array.reshape(layout.shape) for array in (pattern, residual, known))
    if layout.bits:
        foreign, leads = bit_strains(cue, known, shortlist, patterns)
        shapes = picture_strain(*pictures)[0] if len(layout.shape) == 3 else 0
        return _verdict(max(foreign, shapes), 0, leads)
    towards = (shortlist[1:] - pattern) * known
    rivals = lines(residual, towards, count)
    drift = np.abs(rivals.drift)

    # Among patterns that vary in few ways, a stranger often falls near one of them.
    near_enough = 0.5 * _CHANCE ** (1 / dimension(towards, count))
    if layout.columns is None:
        foreign, only_noise = picture_strain(*pictures)
        allowed = _DRIFT + rivals.error if only_noise else min(near_enough, _DRIFT / 2)
    else:
        foreign = vector_strain(pattern, residual, known, towards, rivals, layout.columns)
        allowed = min(near_enough, _DRIFT)
    foreign = max(foreign, np.max(drift / (_DRIFT + 2 * rivals.error), initial=0))
    return _verdict(foreign, np.max(drift / allowed, initial=0), rivals.lead)


def _verdict(foreign: float, torn: float, leads: np.ndarray) -> Verdict:
    status: Status = "recalled"
    if foreign > 1:
        status = "unknown"
    elif torn > 1 or np.any(leads < LEAD):
        status = "ambiguous"
    share = 1 / (1 + np.exp(-np.maximum(leads, 0)).sum())
    return Verdict(status, float(share / (1 + (min(max(foreign, torn), 100) / 1.2) ** 8)))
