"""What goes into the database and comes out of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Blob(NamedTuple):
    """Bytes, and a name for their format that only the caller understands."""

    format: str
    data: bytes


@dataclass(frozen=True)
class BankRecord:
    key: int
    uuid: str
    name: str
    settings: dict[str, Any]
    revision: int
    pattern_count: int


class NewPattern(NamedTuple):
    id: str
    original: Blob
    working: Blob
    #: JSON text.
    metadata: str | None


class StoredPattern(NamedTuple):
    id: str
    original: Blob
    metadata: str | None
    #: The revision of the bank that wrote it.
    revision: int


class Changes(NamedTuple):
    """What takes a copy of a bank from some earlier revision to `bank.revision`."""

    bank: BankRecord
    #: Apply these first: an id that was deleted and written again is in both.
    deleted: list[str]
    #: The working copies that were written, by id.
    written: dict[str, Blob]
