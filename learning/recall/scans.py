"""The nearest patterns by capped distances, under which no one value can cost much.

Each scan gives (cues, count) positions, nearest first and -1 where there are too few, and their
distances. Equals are ordered by their keys, never by their positions.
"""

import numpy as np

from learning.recall.arithmetic import F
from learning.recall.lanes import LANES, WORD, capped_sum, first_lane, lanes_within
from learning.runtime import inlined, kernel

Found = tuple[np.ndarray, np.ndarray]


@kernel
def blank_lists(cues: int, count: int) -> Found:
    found, costs = np.empty((cues, count), np.intp), np.empty((cues, count))
    for cue in range(cues):
        for place in range(count):
            found[cue, place], costs[cue, place] = -1, np.inf
    return found, costs


@inlined
def offer(found: np.ndarray, costs: np.ndarray, keys: np.ndarray, row: int, cost: float) -> None:
    place = len(found)
    while place and (
        cost < costs[place - 1] or (cost == costs[place - 1] and keys[row] < keys[found[place - 1]])
    ):
        place -= 1
        if place + 1 < len(found):
            found[place + 1], costs[place + 1] = found[place], costs[place]
        found[place], costs[place] = row, cost


@kernel
def scan_codes(
    blocks: np.ndarray,
    keys: np.ndarray,
    allowed: np.ndarray,
    probes: np.ndarray,
    caps: np.ndarray,
    count: int,
) -> Found:
    """`blocks` is (patterns / LANES, columns, LANES) bytes."""
    found, costs = blank_lists(len(probes), count)
    words, sums = np.empty((len(probes), 2, probes.shape[1]), np.uint32), np.empty(LANES, np.uint16)
    for cue in range(len(probes)):
        for j in range(probes.shape[1]):
            words[cue, 0, j], words[cue, 1, j] = probes[cue, j] * WORD, caps[cue, j] * WORD
    _scan_codes(blocks, keys, allowed, words, found, costs, sums)
    return found, costs


@inlined
def _scan_codes(
    blocks: np.ndarray,
    keys: np.ndarray,
    allowed: np.ndarray,
    words: np.ndarray,
    found: np.ndarray,
    costs: np.ndarray,
    sums: np.ndarray,
) -> None:
    used = (len(allowed) + LANES - 1) // LANES
    stride = max(1, 2**14 // (blocks.shape[1] * LANES))  # these stay in the cache for all the cues
    for start in range(0, used, stride):
        for cue in range(len(words)):
            probe, caps = words[cue, 0], words[cue, 1]
            for block in range(start, min(start + stride, used)):
                limit = np.uint16(min(costs[cue, -1], 65535.0))
                near = lanes_within(blocks[block], probe, caps, limit, sums)
                while near:
                    lane = first_lane(near)
                    near &= near - np.uint64(1)
                    row = block * LANES + lane
                    if row < len(allowed) and allowed[row]:
                        offer(found[cue], costs[cue], keys, row, float(sums[lane]))


@kernel
def scan_rows(
    rows: np.ndarray,
    keys: np.ndarray,
    allowed: np.ndarray,
    probes: np.ndarray,
    caps: np.ndarray,
    count: int,
) -> Found:
    """Compares every value. `probes` and `caps` have the type of the rows."""
    found, costs = blank_lists(len(probes), count)
    stride = max(1, 2**17 // rows.shape[1])
    for start in range(0, len(allowed), stride):
        for cue in range(len(probes)):
            own = allowed[start : start + stride]
            _scan_rows(rows, start, own, keys, probes[cue], caps[cue], found[cue], costs[cue])
    return found, costs


@inlined
def _scan_rows(
    rows: np.ndarray,
    first: int,
    allowed: np.ndarray,
    keys: np.ndarray,
    probe: np.ndarray,
    caps: np.ndarray,
    found: np.ndarray,
    costs: np.ndarray,
) -> None:
    whole = len(probe) // LANES * LANES
    for position in range(first, first + len(allowed)):
        if allowed[position - first]:
            row, cost, enough = rows[position], 0, costs[-1]
            for start in range(0, whole, 512):
                cost += capped_sum(row, probe, caps, start, min(start + 512, whole))
                if cost > enough:
                    break
            if cost <= enough:
                for i in range(np.uintp(whole), np.uintp(len(probe))):
                    cost += int(min(abs(np.intp(row[i]) - np.intp(probe[i])), np.intp(caps[i])))
                offer(found, costs, keys, position, float(cost))


@kernel
def scan_pools(
    rows: np.ndarray,
    keys: np.ndarray,
    pools: np.ndarray,
    probes: np.ndarray,
    weights: np.ndarray,
    caps: np.ndarray,
    count: int,
) -> np.ndarray:
    """By weighted squares, among each cue's own pool. Probes and caps are on the 0 to 1 scale."""
    found, costs = blank_lists(len(probes), count)
    unit = F(1 / np.iinfo(rows.dtype).max)
    for cue in range(len(probes)):
        probe, weight, cap = probes[cue], weights[cue], F(caps[cue])
        for position in pools[cue]:
            if position >= 0:
                row, total = rows[position], F(0)
                for i in range(len(row)):
                    gap = min(abs(F(row[i]) * unit - probe[i]), cap)
                    total += weight[i] * gap * gap
                offer(found[cue], costs[cue], keys, position, float(total))
    return found


def without_repeats(positions: np.ndarray) -> np.ndarray:
    """(cues, count) positions, with -1 in place of each that its cue has had before."""
    return np.where(np.tril(positions[:, :, None] == positions[:, None], -1).any(2), -1, positions)
