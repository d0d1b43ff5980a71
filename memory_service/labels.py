"""The text that users attach to banks and patterns: names, ids and metadata."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from memory_service import limits
from memory_service.errors import InvalidInput, TooLarge, Unusable, about

# Control characters, and the halves of a character that no database can store.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def checked_name(name: object) -> str:
    if not _is_text(name, limits.NAME_LENGTH) or "/" in str(name) or name in (".", ".."):
        raise InvalidInput(
            f"{name!r:.60} cannot name a bank; use 1 to {limits.NAME_LENGTH} printable "
            "characters, with no slash"
        )
    return str(name)


def checked_id(id: object) -> str:
    with about("no pattern"):
        return own_id(id)


def own_id(id: object) -> str:
    if isinstance(id, Integral):
        return str(id)
    if not _is_text(id, limits.ID_LENGTH):
        raise Unusable(f"has the id {id!r:.60}; use 1 to {limits.ID_LENGTH} printable characters")
    return str(id)


def first_repeat(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def _is_text(text: object, longest: int) -> bool:
    return isinstance(text, str) and 0 < len(text) <= longest and not _UNPRINTABLE.search(text)


def metadata_text(metadata: Any) -> str | None:
    """Metadata as the JSON that is stored."""
    if metadata is None:
        return None
    if _deeper_than(limits.METADATA_DEPTH, metadata):
        raise Unusable(f"has metadata nested over {limits.METADATA_DEPTH} deep; flatten it")
    try:
        text = json.dumps(metadata, ensure_ascii=False, allow_nan=False, default=_plain)
        size = len(text.encode())
    except (TypeError, ValueError) as error:
        raise Unusable(
            f"has metadata that is not JSON ({error}); use text, finite numbers, lists and objects"
        ) from None
    if size > limits.METADATA_BYTES:
        raise Unusable(
            f"has {size:,} bytes of metadata; keep it within {limits.METADATA_BYTES:,}", TooLarge
        )
    return text


def metadata_value(text: str | None) -> Any:
    return None if text is None else json.loads(text)


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # numpy's numbers and arrays have it
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.tolist()


def _deeper_than(depth: int, value: Any) -> bool:
    if not isinstance(value, dict | list | tuple):
        return False
    members = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper_than(depth - 1, member) for member in members)
