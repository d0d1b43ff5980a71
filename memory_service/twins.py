"""A closer look at patterns that their working copies cannot tell apart."""

import heapq
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from learning.recall.index import unit_values
from learning.recall.outcome import Outcome, as_state
from learning.recall.shortlists import nearest
from memory_service import arrays, pixels
from memory_service.contents import Contents
from memory_service.kinds import Cue, kind_of
from memory_service.search import Attempt, search
from storage import Blob

#: Originals that are read, and those of them that are compared in a network of their own.
_READ, _COMPARED = 1000, 8
_MOST_PIXELS = 2**20


def may_be_a_twin(outcome: Outcome) -> bool:
    """A small copy of a form may be none of those stored, so even a doubtful one gets a look."""
    if outcome.status != "unknown":
        return outcome.status == "ambiguous"
    first, second, *_ = [*outcome.similarities, 0]
    return outcome.familiarity > 0.2 and second > 0.98 * first


def told_apart(
    contents: Contents,
    cue: Cue,
    attempt: Attempt,
    allowed: np.ndarray | None,
    original: Callable[[str], np.ndarray],
) -> Attempt:
    """The attempt, or one that the originals have decided at full size and depth."""
    outcome, (values, known) = attempt.outcome, cue.as_brought()
    shape = _full_shape(contents, values.shape)
    is_larger = shape != contents.settings.shape
    if not is_larger and outcome.status == "unknown":
        return attempt
    twins = _identical(contents, outcome.candidates[0], allowed)
    if not is_larger and len(twins) == 1:
        return attempt
    if is_larger:
        twins = list(dict.fromkeys([*outcome.candidates[:_COMPARED], *twins]))
    kind = kind_of(replace(contents.settings, shape=shape))
    close = kind.cue(values, known)
    equal: list[int] = []

    def measured(position: int) -> tuple[float, str, int, Blob]:
        own = original(contents.ids[position])
        if own.shape == values.shape and ((own == values) | (known is not None and ~known)).all():
            equal.append(position)
        working = kind.working(own)
        packed = Blob(*arrays.pack(working))
        return kind.distance(working, close), contents.ids[position], position, packed

    kept = heapq.nsmallest(_COMPARED, map(measured, twins))
    if len(equal) == 1:
        winner, outcome = equal[0], outcome._replace(confidence=1.0)
    elif equal:
        return attempt
    else:
        closer = Contents(kind.settings, 0, {id: blob for _, id, _, blob in kept})
        [(_, _, found)] = search(closer, [close], None)
        winner = kept[found.candidates[0]][2]
        if found.status == "unknown":
            return attempt
        if len(shape) == 3:
            state = unit_values(found.state).reshape(shape)
            state = pixels.stretched(state, *contents.index.layout.shape[:2])
            outcome = outcome._replace(state=as_state(state.ravel()))
        outcome = outcome._replace(confidence=found.confidence, familiarity=found.familiarity)
        outcome = outcome._replace(energy=found.energy, stopped=found.stopped)
    candidates = list(dict.fromkeys([winner, *outcome.candidates]))[: len(outcome.candidates)]
    return attempt._replace(outcome=outcome._replace(candidates=candidates))


def _full_shape(contents: Contents, brought: tuple[int, ...]) -> tuple[int, ...]:
    shape = contents.index.layout.shape
    if len(shape) == 1 or math.prod(brought[:2]) <= math.prod(shape[:2]):
        return shape
    factor = min(1, (_MOST_PIXELS / math.prod(brought[:2])) ** 0.5)
    return *(math.ceil(side * factor) for side in brought[:2]), shape[2]


def _identical(contents: Contents, position: int, allowed: np.ndarray | None) -> list[int]:
    """The positions of all rows that equal this one."""
    index = contents.index
    row = unit_values(index.rows[[position]])
    [found] = nearest(
        index, index.alive if allowed is None else allowed, row, row * 0 + 1e-6, _READ
    )
    return [
        n for n in found.tolist() if n >= 0 and np.array_equal(index.rows[n], index.rows[position])
    ]
