"""`where=`: which of a bank's patterns have metadata that fits a filter."""

import json
import operator
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from learning.recall.index import with_room
from memory_service import limits
from memory_service.errors import InvalidInput, Unusable
from memory_service.labels import metadata_text

if TYPE_CHECKING:
    from memory_service.contents import Contents

#: Gives the ids and metadata of the patterns that were written after a revision.
Reader = Callable[[int], Iterable[tuple[str, str | None]]]

_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_MATCHES = "$eq", "$ne", "$in", "$nin"


def parsed(text: str) -> dict[str, Any] | None:
    try:
        where = json.loads(text)
    except ValueError, RecursionError:
        raise InvalidInput(f'where is {text!r:.60}; write JSON, as in {{"year": 2020}}') from None
    return checked(where)


def checked(where: Any) -> dict[str, Any] | None:
    """The filter as plain JSON values; None if it lets everything through."""
    if where is None:
        return None
    if not isinstance(where, Mapping):
        raise InvalidInput(
            f'where is {where!r:.60}; give fields and values, as in {{"year": 2020}}'
        )
    try:
        plain: dict[str, Any] = json.loads(metadata_text(dict(where)) or "")
    except Unusable as problem:
        raise problem.kind(f"where {problem}".replace("has metadata", "has a value")) from None
    if _conditions(plain) > limits.CONDITIONS:
        raise InvalidInput(f"where has over {limits.CONDITIONS} conditions; use $in, or fewer")
    return plain or None


def _conditions(where: dict[str, Any]) -> int:
    count = 0
    for name, wanted in where.items():
        if name in ("$and", "$or"):
            if not isinstance(wanted, list) or not all(isinstance(one, dict) for one in wanted):
                raise InvalidInput(f"where has {name} {wanted!r:.60}; give it a list of filters")
            count += sum(max(_conditions(one), 1) for one in wanted)
            continue
        for test, value in [(name, None)] if name.startswith("$") else _tests(wanted):
            count += 1
            if test not in (*_MATCHES, *_ORDERS) or test == name:
                raise InvalidInput(
                    f"where cannot have {test!r:.40} there; join filters with $and or $or, and "
                    f"test a field with {', '.join([*_MATCHES, *_ORDERS])}"
                )
            if test in ("$in", "$nin") and not isinstance(value, list):
                raise InvalidInput(f"where has {test} {value!r:.60}; give it a list")
            if test in _ORDERS and _order(value) is None:
                raise InvalidInput(f"where has {test} {value!r:.60}; give it a number or text")
    return count


def _tests(wanted: Any) -> Iterable[tuple[str, Any]]:
    is_tests = isinstance(wanted, dict) and any(name.startswith("$") for name in wanted)
    return wanted.items() if is_tests else [("$eq", wanted)]


def _order(value: Any) -> type | None:
    """Numbers are compared with numbers, and text with text."""
    return {int: float, float: float, str: str}.get(type(value))


def _token(value: Any) -> Any:
    """Equal for equal JSON values: 1 is 1.0, but not true."""
    if isinstance(value, dict):
        return frozenset((name, _token(member)) for name, member in value.items())
    if isinstance(value, list):
        return tuple(map(_token, value))
    return value if _order(value) else repr(value).encode()


class _Field:
    """One field of every pattern, as numbers that stand for its distinct values."""

    def __init__(self) -> None:
        self.numbers = {_token(None): 0}
        self.of_rows = np.zeros(0, np.int32)
        self.revision = 0

    def passing(self, test: str, value: Any, count: int) -> np.ndarray:
        fits = np.zeros(len(self.numbers), bool)
        if test in _ORDERS:
            fits[:] = [_order(x) is _order(value) and _ORDERS[test](x, value) for x in self.numbers]
        else:
            tokens = map(_token, value if test in ("$in", "$nin") else [value])
            fits[[self.numbers[token] for token in tokens if token in self.numbers]] = True
        return (~fits if test in ("$ne", "$nin") else fits)[self.of_rows[:count]]


class Fields:
    """The fields that filters have asked about. Each is read once, and then as it changes."""

    def __init__(self) -> None:
        self._fields: dict[str, _Field] = {}
        self._lock = threading.Lock()

    def allowed(self, where: dict[str, Any], contents: Contents, read: Reader) -> np.ndarray:
        """For each row, whether it is alive and fits a checked filter."""
        fits = contents.index.alive.copy()
        for name, wanted in where.items():
            if name in ("$and", "$or"):
                parts = np.array([self.allowed(one, contents, read) for one in wanted], bool)
                fits &= parts.all(axis=0) if name == "$and" else parts.any(axis=0)
                continue
            with self._lock:
                field = self._current(name, contents, read)
                for test, value in _tests(wanted):
                    fits &= field.passing(test, value, len(fits))
        return fits

    def _current(self, name: str, contents: Contents, read: Reader) -> _Field:
        field = self._fields.pop(name) if name in self._fields else _Field()
        self._fields[name] = field
        if len(self._fields) > limits.CONDITIONS:
            del self._fields[next(iter(self._fields))]  # the one unused for longest
        if field.revision < contents.revision:
            texts = dict(read(field.revision))
            field.of_rows = with_room(field.of_rows, len(contents.index.alive))
            for position in contents.positions(texts).tolist():
                metadata = json.loads(texts[contents.ids[position]] or "null")
                token = _token(metadata.get(name) if isinstance(metadata, dict) else None)
                field.of_rows[position] = field.numbers.setdefault(token, len(field.numbers))
            field.revision = contents.revision
        return field
