"""Batches of patterns or cues: their shape, and errors that name the item at fault."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from learning.runtime import CORES, shares, spread
from memory_service.errors import InvalidInput, Unusable
from memory_service.kinds import Cue, Kind, kind_of

#: Values of cues that are worked on together, which bounds the memory of a large batch.
_CHUNK = 2**21


def as_batch(what: str, given: Any, kind: Kind) -> Sequence[Any]:
    """A sequence of patterns or cues, from any iterable or a stacked array."""
    if hasattr(given, "__array__"):  # a data frame would iterate over its column names
        given = np.asanyarray(given)
        if given.dtype != object and kind.is_single(given):
            raise InvalidInput(
                f"the {what} are an array of shape {given.shape}, which looks like one "
                f"{kind.settings.kind}; put it in a list"
            )
    return listed(what, given)


def listed(what: str, given: Any, count: int | None = None) -> Sequence[Any]:
    """A sequence, with an entry for each of `count` items if that is given."""
    single = isinstance(given, str | bytes | Mapping) or getattr(given, "ndim", None) == 0
    if single or not isinstance(given, Iterable):
        raise InvalidInput(f"the {what} are a single {type(given).__name__}; give a list")
    entries = list(given)
    if count not in (None, len(entries)):
        raise InvalidInput(f"there are {len(entries)} {what} for {count} items; give one for each")
    return entries


def name_of(item: Any, otherwise: str) -> str:
    return str(item) if isinstance(item, os.PathLike) else otherwise


def is_small(item: Any) -> bool:
    """On such items, threads would only wait for each other."""
    return isinstance(item, np.ndarray) and item.size < 2**13


def converted[T](
    convert: Callable[[int], T],
    positions: range,
    name: Callable[[int], str],
    *,
    heavy: bool = False,
) -> list[T]:
    """Convert each position's item, on all cores if that is `heavy`, or name those at fault."""
    failures: dict[int, Unusable] = {}

    def attempt(part: slice) -> list[T]:
        done = []
        for position in positions[part]:
            try:
                done.append(convert(position))
            except Unusable as problem:
                failures[position] = problem
        return done

    parts = spread(attempt, shares(len(positions), 8)) if heavy else [attempt(slice(None))]
    if failures:
        problems = {position: str(failures[position]) for position in sorted(failures)}
        first = min(failures)
        others = f" ({len(failures) - 1} more cannot be used either)" * (len(failures) > 1)
        raise failures[first].kind(f"{name(first)} {problems[first]}{others}", problems)
    return [item for part in parts for item in part]


def cue_chunks(kind: Kind, cues: Iterable[Any], masks: Iterable[Any] | None) -> Iterator[list[Cue]]:
    items = as_batch("cues", cues, kind)
    trusted = [None] * len(items) if masks is None else listed("masks", masks, len(items))
    settings = kind.settings

    def name(n: int) -> str:
        return name_of(items[n], f"cue {n}" if len(items) > 1 else "the cue")

    def convert(n: int) -> Cue:
        if settings.fixed:
            return kind.cue(items[n], trusted[n])
        # The bank is empty, but the cue is still checked.
        shaped = kind_of(settings.with_shape(kind.shape_for(kind.read(items[n]))))
        return shaped.cue(items[n], trusted[n])

    step = min(max(_CHUNK // math.prod(settings.shape or [1]), CORES), 1024)
    for start in range(0, len(items), step):
        positions = range(len(items))[start : start + step]
        heavy = settings.kind == "image" and not is_small(items[start])
        yield converted(convert, positions, name, heavy=heavy)
