"""What the product raises. Each message is one sentence that names the input and the cure."""

from collections.abc import Iterator
from contextlib import contextmanager


class MemoryServiceError(Exception):
    """The base of every error below."""


class InvalidInput(MemoryServiceError, ValueError):
    """A pattern, cue, file or option cannot be used."""

    def __init__(self, message: str, failures: dict[int, str] | None = None) -> None:
        super().__init__(message)
        #: For a batch: what is wrong with each item found to be at fault ("holds NaN; ..."),
        #: by its position.
        self.failures = failures or {}


class TooLarge(InvalidInput):
    """An input is past one of the stated limits."""


class BankFull(MemoryServiceError, ValueError):
    """The bank's rule cannot hold what a write would leave in it."""


class NotFound(MemoryServiceError, LookupError):
    """There is no such bank or pattern."""


class AlreadyExists(MemoryServiceError, ValueError):
    """There is a bank of that name."""


class StorageError(MemoryServiceError):
    """The database cannot be opened, read or written."""


class Unusable(Exception):
    """What is wrong with an input, said by code that does not know its name: "holds NaN; ..."."""

    def __init__(self, predicate: str, kind: type[InvalidInput] = InvalidInput) -> None:
        super().__init__(predicate)
        self.kind = kind


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Complete the sentence of an `Unusable`."""
    try:
        yield
    except Unusable as problem:
        raise problem.kind(f"{subject} {problem}") from None
