"""The few views of stored patterns that a cue is weighed against."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from learning.recall import sketches
from learning.recall.arithmetic import F
from learning.recall.cues import Cues
from learning.recall.index import Index, unit_values
from learning.recall.poses import align, poses_of
from learning.recall.scans import scan_codes, scan_pools, scan_rows, without_repeats
from learning.recall.views import fit_views
from learning.runtime import kernel


class Effort(IntEnum):
    #: By the tones alone.
    QUICK = 0
    #: By every value too; and pictures also when shifted, turned a little, relit or blurred.
    THOROUGH = 1
    #: For photos: also when cropped, or set within something larger.
    WIDE = 2


class Shortlist(NamedTuple):
    #: (cues, views): the pattern of each view, or -1.
    positions: np.ndarray
    #: (cues, views, values)
    views: np.ndarray
    #: In nats: what it cost to alter the view; infinite where there is none.
    handicaps: np.ndarray
    #: For each cue, whether many more patterns may be about as near.
    crowded: np.ndarray

    @property
    def has_altered(self) -> bool:
        return self.positions.shape[1] > 2 * _PLAIN


#: Patterns that are compared in full: at first, and in a crowd. Some become views as they are.
_POOL, _CROWD, _PLAIN = 16, 128, 6
_ALL = slice(None)
#: Poses that are tried in small, and those of them that become views.
_TRIED, _ALTERED = 14, 4
#: The first of those, beside which the most alike pattern is set in the same pose.
_TWINNED = 2
_SMALL = 32


def _boxes(spans: list[tuple[float, float]]) -> np.ndarray:
    return np.array([(top, left, bottom, right) for top, bottom in spans for left, right in spans])


_SHIFTS = _boxes([(shift, 1 + shift) for shift in (0, -0.05, 0.05)])
_CROPS = _boxes(
    [
        (-start / kept, (1 - start) / kept)
        for kept in (1, 0.93, 0.86, 0.79, 0.73, 0.67, 0.61)
        for start in np.linspace(0, 1 - kept, 1 + round((1 - kept) * 20))
    ]
)
_INSETS = _boxes([(a, 1 - b) for a in (0, 0.06, 0.12, 0.18) for b in (0, 0.06, 0.12, 0.18, 0.24)])


def shortlist(index: Index, allowed: np.ndarray, cues: Cues, effort: Effort) -> Shortlist:
    """`allowed` must be true of at least one row."""
    probes = index.layout.tones(cues.values, cues.known)
    codes = index.codes[0], index.keys, allowed
    pool, costs = scan_codes(*codes, *probes, _POOL)

    def nearest_of(
        pool: np.ndarray, cap: float, votes: np.ndarray, own: np.ndarray | slice = _ALL
    ) -> np.ndarray:
        probes = cues.values[own], votes[own], cues.spread[own] * F(cap)
        return scan_pools(index.rows, index.keys, pool, *probes, _PLAIN)

    if effort == Effort.QUICK:
        chosen = nearest_of(pool, 0.3, cues.votes)
        crowded = _is_crowded(costs)
        if len(own := np.flatnonzero(crowded)):
            pool, costs = scan_codes(*codes, probes[0][own], probes[1][own], _CROWD)
            chosen[own], crowded[own] = nearest_of(pool, 0.3, cues.votes, own), _is_crowded(costs)
        return _plain(index, chosen, crowded)
    # Black or white may be a cover, over most of what sets a pattern apart.
    strict = np.where((cues.values == 0) | (cues.values == 1), cues.votes / 20, cues.votes)
    caps = strict * (cues.spread[:, None].clip(max=1) / 4)
    by_values = nearest(index, allowed, cues.values, caps, 3 * _POOL)
    pool = without_repeats(np.hstack([by_values, pool]))
    chosen = without_repeats(
        np.hstack([nearest_of(pool, 1, cues.votes), nearest_of(pool, 0.04, strict)])
    )
    plain = _plain(index, chosen, np.zeros(len(pool), bool))
    if not index.layout.is_picture or min(index.layout.shape[:2]) < 8:
        return plain
    altered = _altered(index, allowed, cues, chosen[:, :1], effort)
    positions, views, handicaps = map(np.hstack, zip(plain[:3], altered, strict=True))
    return Shortlist(positions, views, handicaps, plain.crowded)


def _is_crowded(costs: np.ndarray) -> np.ndarray:
    return costs[:, -1] <= 1.1 * costs[:, 0]


def nearest(
    index: Index, allowed: np.ndarray, values: np.ndarray, caps: np.ndarray, count: int
) -> np.ndarray:
    """By the sum of the differences of all values, each capped. Both are on the 0 to 1 scale."""
    kind = index.rows.dtype
    white = F(np.iinfo(kind).max)
    probes, caps = (values.clip(0, 1) * white + F(0.5)).astype(kind), np.ceil(caps * white)
    return scan_rows(index.rows, index.keys, allowed, probes, caps.astype(kind), count)[0]


def _plain(index: Index, positions: np.ndarray, crowded: np.ndarray) -> Shortlist:
    views, handicaps = _as_they_are(index.rows, positions)
    return Shortlist(positions, views, handicaps, crowded)


@kernel
def _as_they_are(rows: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count, places = positions.shape
    views, handicaps = np.empty((count, places, rows.shape[1]), F), np.empty((count, places))
    for cue in range(count):
        for place in range(places):
            handicaps[cue, place] = np.inf if positions[cue, place] < 0 else 0
            row, view = rows[max(positions[cue, place], 0)], views[cue, place]
            for i in range(len(row)):
                view[i] = F(row[i]) / F(np.iinfo(rows.dtype).max)
    return views, handicaps


def _altered(
    index: Index, allowed: np.ndarray, cues: Cues, favourites: np.ndarray, effort: Effort
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The positions, views and handicaps of the patterns that fit best once they are altered."""
    shape = index.layout.shape
    pictures, known = cues.values.reshape(-1, *shape), cues.known.reshape(-1, *shape)
    greys = sketches.grey(pictures, known)
    positions, poses = _placed(index, allowed, (pictures, known), greys, favourites, effort)
    patterns = unit_values(index.rows[np.maximum(positions, 0)]).reshape(-1, *shape)
    pattern_greys = sketches.grey(patterns, np.ones_like(patterns))

    def aligned(
        cue: tuple[np.ndarray, ...], patterns: np.ndarray, steps: int, rounds: int
    ) -> np.ndarray:
        stacked = patterns.reshape(*poses.shape[:2], *patterns.shape[1:])
        return align(*cue, stacked, poses, steps, rounds, effort == Effort.WIDE)

    greys = sketches.grey(pictures, cues.votes.reshape(pictures.shape))
    small, small_patterns = _shrunk(*greys, _SMALL), _shrunk(*pattern_greys, _SMALL)[0]
    left_over = aligned(small, small_patterns, 4 if effort == Effort.WIDE else 2, 1)
    left_over[positions < 0] = np.inf
    left_over[:, -1] = -np.inf  # the favourite: it may be blurred, which aligning knows nothing of
    order = left_over.argsort(axis=1, kind="stable")
    spare = without_repeats(np.take_along_axis(positions, order, axis=1)) < 0
    spare[:, 1] = np.take_along_axis(positions, order, axis=1)[:, 1] < 0
    best = np.take_along_axis(order, spare.argsort(axis=1, kind="stable")[:, :_ALTERED], axis=1)
    best = (best + positions.shape[1] * np.arange(len(best))[:, None]).ravel()
    positions = positions.ravel()[best].reshape(len(pictures), -1)
    poses = poses.reshape(-1, 5)[best].reshape(*positions.shape, 5)
    aligned(small, small_patterns[best], 2, 3)
    if small_patterns.shape != pattern_greys[0].shape:
        aligned(greys, pattern_greys[0][best], 2, 4)
    poses[:, 0] = poses_of(sketches.WHOLE)
    # Or a pattern would lead its near-duplicate only because it alone had been altered.
    twins = _neighbours(index, allowed, positions[:, :_TWINNED])
    positions, poses = np.hstack([positions, twins]), np.hstack([poses, poses[:, :_TWINNED]])
    patterns = unit_values(index.rows[np.maximum(positions, 0)]).reshape(*positions.shape, *shape)
    views, gains = fit_views(cues.values, cues.votes, patterns, poses)
    # Any flat pattern could be relit to match a flat cue, so a change of contrast costs extra.
    handicaps = 10 + 10 * np.log(gains.clip(1e-3)) ** 2 + 0.01 * cues.weights.sum(axis=1)[:, None]
    return positions, views, np.where(positions < 0, np.inf, handicaps)


def _neighbours(index: Index, allowed: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """For each of these patterns, the nearest other one, or -1."""
    own = np.maximum(positions, 0).reshape(-1, 1)
    values = unit_values(index.rows[own[:, 0]])
    known = np.ones_like(values)
    probes = index.layout.tones(values, known)
    pool, _ = scan_codes(index.codes[0], index.keys, allowed, *probes, _POOL // 2)
    pool[pool == own] = -1
    found = scan_pools(index.rows, index.keys, pool, values, known, known[:, 0].copy(), 1)
    return np.where(positions < 0, -1, found.reshape(positions.shape))


def _shrunk(greys: np.ndarray, known: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    height, width = greys.shape[1:3]
    if height * width <= 2 * side**2:
        return greys, known
    return sketches.pooled(greys, known, sketches.WHOLE, min(height, side), min(width, side))


def _placed(
    index: Index,
    allowed: np.ndarray,
    pictures: tuple[np.ndarray, np.ndarray],
    greys: tuple[np.ndarray, np.ndarray],
    favourites: np.ndarray,
    effort: Effort,
) -> tuple[np.ndarray, np.ndarray]:
    """Patterns that the scans find in some box of each cue, and the poses of those boxes."""
    count, grid = len(favourites), index.layout.slope_grid

    def best(code: int, probes: tuple[np.ndarray, ...], kept: int) -> tuple[np.ndarray, np.ndarray]:
        each = 1 if effort == Effort.WIDE else kept
        found, costs = scan_codes(index.codes[code], index.keys, allowed, *probes, each)
        # How far each is below the cost of an unrelated picture, in units of its scatter.
        most = probes[1].sum(axis=1, keepdims=True) + 1.0
        merits = (0.33 * most - costs) / np.sqrt(most) if code else -costs / most
        order = np.argsort(-merits.reshape(count, -1), axis=1, kind="stable")[:, : 4 * kept]
        found = np.take_along_axis(found.reshape(count, -1), order, axis=1)
        found[:, 2:] = without_repeats(found)[:, 2:]
        firsts = np.argsort(found < 0, axis=1, kind="stable")[:, :kept]
        return np.take_along_axis(found, firsts, 1), np.take_along_axis(order, firsts, 1) // each

    if effort == Effort.WIDE:
        boxes = np.vstack([_CROPS, _INSETS])
        found, places = best(1, sketches.slopes(*_shrunk(*greys, 48), boxes, grid), _TRIED)
        return np.hstack([found, favourites]), poses_of(boxes[np.pad(places, [(0, 0), (0, 1)])])
    by_tones = best(0, sketches.tones(*pictures, _SHIFTS), 6)
    by_slopes = best(1, sketches.slopes(*greys, _SHIFTS, grid), _TRIED - 6)
    found = np.hstack([by_slopes[0], by_tones[0], favourites])
    places = np.hstack([by_slopes[1], by_tones[1], np.zeros_like(favourites)])
    return found, poses_of(_SHIFTS[places])
