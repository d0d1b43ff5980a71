"""Batches of patterns or cues: their shape, and errors that name the item at fault."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from learning.runtime import shares, spread
from memory_service.errors import InvalidInput, Unusable
from memory_service.kinds import Kind

T = TypeVar("T")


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


def converted(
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

    parts = spread(attempt, shares(len(positions), 8) if heavy else [slice(None)])
    if failures:
        problems = {position: str(failures[position]) for position in sorted(failures)}
        first = min(failures)
        others = f" ({len(failures) - 1} more cannot be used either)" * (len(failures) > 1)
        raise failures[first].kind(f"{name(first)} {problems[first]}{others}", problems)
    return [item for part in parts for item in part]
