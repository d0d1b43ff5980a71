"""A closer look at patterns that their working copies cannot tell apart."""

import heapq
import math
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from learning import Index
from learning.recall.index import unit_values
from learning.recall.outcome import Outcome, as_state
from memory_service import arrays, pixels
from memory_service.contents import Contents
from memory_service.kinds import Cue, kind_of
from memory_service.search import Attempt, search
from storage import Blob

#: Originals that are read for a damaged cue, and those that then make a network of their own.
_READ, _COMPARED = 1000, 8
_MOST_PIXELS = 2**20

#: Gives the original at a position.
Original = Callable[[int], np.ndarray]


def may_be_a_twin(outcome: Outcome) -> bool:
    """A small copy of a form may be none of those stored, so even a doubtful one gets a look."""
    if outcome.status != "unknown":
        return outcome.status == "ambiguous"
    first, second, *_ = [*outcome.similarities, 0]
    return outcome.familiarity > 0.2 and second > 0.98 * first


def told_apart(
    contents: Contents, cue: Cue, attempt: Attempt, allowed: np.ndarray | None, original: Original
) -> Attempt:
    """The attempt, or one that the originals have decided at full size and depth."""
    outcome, brought = attempt.outcome, cue.as_brought()
    shape = _full_shape(contents, brought[0].shape)
    is_larger = shape != contents.settings.shape
    if not is_larger and outcome.status == "unknown":
        return attempt
    twins = _identical(contents.index, outcome.candidates[0], allowed)
    outcome = outcome._replace(confidence=min(outcome.confidence, 1 / len(twins)))
    if is_larger:
        twins = list(dict.fromkeys([*outcome.candidates[:_COMPARED], *twins]))
    copies = (position for position in twins if np.array_equal(original(position), brought[0]))
    equal = list(islice(copies, 2)) if outcome.exact else []
    if len(equal) == 1:
        outcome = _led_by(equal[0], outcome._replace(confidence=1.0))
    elif not equal and len(twins) > 1 and contents.learned().settler is None:
        outcome = _looked_closer(contents, shape, brought, twins[:_READ], original, outcome)
    return attempt._replace(outcome=outcome)


def _looked_closer(
    contents: Contents,
    shape: tuple[int, ...],
    brought: tuple[np.ndarray, np.ndarray | None],
    twins: list[int],
    original: Original,
    outcome: Outcome,
) -> Outcome:
    kind = kind_of(replace(contents.settings, shape=shape))
    cue = kind.cue(*brought)

    def measured(position: int) -> tuple[float, str, int, Blob]:
        working = kind.working(original(position))
        packed = Blob(*arrays.pack(working))
        return kind.distance(working, cue), contents.ids[position], position, packed

    kept = heapq.nsmallest(_COMPARED, map(measured, twins))
    closer = Contents(kind.settings, 0, {id: blob for _, id, _, blob in kept})
    [(_, _, found)] = search(closer, [cue], None)
    if found.status == "unknown":
        return outcome
    if len(shape) == 3:
        state = unit_values(found.state).reshape(shape)
        state = pixels.stretched(state, *contents.index.layout.shape[:2])
        outcome = outcome._replace(state=as_state(state.ravel()))
    confidence = found.confidence if found.status == "recalled" else outcome.confidence
    outcome = outcome._replace(confidence=confidence, familiarity=found.familiarity)
    outcome = outcome._replace(energy=found.energy, stopped=found.stopped)
    return _led_by(kept[found.candidates[0]][2], outcome)


def _led_by(winner: int, outcome: Outcome) -> Outcome:
    candidates = list(dict.fromkeys([winner, *outcome.candidates]))
    return outcome._replace(candidates=candidates[: len(outcome.candidates)])


def _full_shape(contents: Contents, brought: tuple[int, ...]) -> tuple[int, ...]:
    shape = contents.index.layout.shape
    if len(shape) == 1 or math.prod(brought[:2]) <= math.prod(shape[:2]):
        return shape
    factor = min(1, (_MOST_PIXELS / math.prod(brought[:2])) ** 0.5)
    return *(math.ceil(side * factor) for side in brought[:2]), shape[2]


def _identical(index: Index, position: int, allowed: np.ndarray | None) -> list[int]:
    """The positions of all rows that equal this one, by their keys."""
    same = np.flatnonzero(index.alive if allowed is None else allowed)
    start, length = 0, index.rows.shape[1]
    while start < length and len(same) > 1:
        part = slice(start, start := start + max(1, 2**17 // len(same)))
        same = same[(index.rows[same, part] == index.rows[position, part]).all(axis=1)]
    return same[index.keys[same].argsort()].tolist()
