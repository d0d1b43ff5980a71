"""Vectors at another overall scale: by what factor a cue differs from the pattern it best fits."""

import numpy as np

from learning.recall.arithmetic import F
from learning.recall.index import Index
from learning.recall.scans import blank_lists, offer, scan_codes
from learning.recall.shortlists import Effort
from learning.runtime import kernel

#: No one value counts as farther than this, on the 0 to 1 scale.
_CAP = 0.3
_POOL = 64


def nearest_rays(
    index: Index,
    allowed: np.ndarray,
    cue: np.ndarray,
    known: np.ndarray,
    origin: np.ndarray,
    effort: Effort,
) -> np.ndarray:
    """The patterns that come nearest to the cue when multiplied by a number near 1.

    The cue, and the place where the vectors' own zero lies, are on the rows' 0 to 1 scale.
    """
    if effort == Effort.QUICK:
        probes = index.layout.tones(cue[None].clip(0, 1).astype(F), known[None].astype(F))
        [pool], _ = scan_codes(index.codes[0], index.keys, allowed, *probes, _POOL)
        allowed = np.zeros_like(allowed)
        allowed[pool[pool >= 0]] = True
    white = np.iinfo(index.rows.dtype).max
    (found,), (costs,) = blank_lists(1, 8)
    cue, origin = ((x.clip(-1e9, 1e9) * white).astype(F) for x in (cue, origin))
    _scan(
        index.rows, index.keys, allowed, cue, known.astype(F), origin, F(_CAP * white), found, costs
    )
    return found[found >= 0]


@kernel
def _scan(
    rows: np.ndarray,
    keys: np.ndarray,
    allowed: np.ndarray,
    cue: np.ndarray,
    known: np.ndarray,
    origin: np.ndarray,
    cap: np.float32,
    found: np.ndarray,
    costs: np.ndarray,
) -> None:
    for row in range(len(allowed)):
        if allowed[row]:
            errors = along = length = F(1e-6)
            for i in range(len(cue)):
                value = F(rows[row, i])
                error = known[i] * min(max(cue[i] - value, -cap), cap)
                ray = known[i] * (value - origin[i])
                errors += error * error
                along += error * ray
                length += ray * ray
            cost = float(errors - along / length * along)
            if cost <= costs[-1]:
                offer(found, costs, keys, row, cost)


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = values.argsort()
    running = weights[order].cumsum()
    return float(values[order[running.searchsorted(running[-1] / 2)]])
