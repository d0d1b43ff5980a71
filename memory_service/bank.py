"""A named bank of patterns. The database holds the truth; this keeps a cache of one revision."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from numbers import Integral
from typing import Any
from uuid import uuid4

import numpy as np

import storage
from learning import CapacityError
from learning.runtime import spread
from memory_service import filters, limits
from memory_service.answers import answers, pattern_of
from memory_service.batches import as_batch, converted, cue_chunks, is_small, listed, name_of
from memory_service.certificates import BankCertificate, certify
from memory_service.contents import Contents
from memory_service.errors import BankFull, InvalidInput, NotFound, StorageError
from memory_service.kinds import Cue, kind_of
from memory_service.labels import checked_id, first_repeat, metadata_text, metadata_value, own_id
from memory_service.repairing import Repair, repaired
from memory_service.results import Pattern, Result
from memory_service.search import at_first_sight
from memory_service.settings import Settings

#: Candidates that a result reports.
DEFAULT_LIMIT = 5


@contextmanager
def translated_errors(bank: str = "") -> Iterator[None]:
    """Raise the product's errors in place of those of the packages below it."""
    try:
        yield
    except storage.BankGone:
        raise NotFound(f"bank {bank!r} has been deleted; create it again") from None
    except storage.DatabaseError as error:
        raise StorageError(str(error)) from error
    except CapacityError as error:
        raise BankFull(f"bank {bank!r} cannot take these patterns: {error}") from None


class Bank:
    """Get one from a `Store`. It is safe to share between threads, and sees every write at once."""

    def __init__(self, database: storage.Database, record: storage.BankRecord) -> None:
        self.name = record.name
        self.uuid = record.uuid
        self._database = database
        self._settings = Settings.from_json(record.settings)
        self._contents = Contents(self._settings)
        #: The first recall may take many seconds, to compile.
        self._has_recalled = False
        self._catching_up = threading.Lock()
        self._solving = threading.Lock()

    def __repr__(self) -> str:
        return f"<Bank {self.name!r} of {self.kind}s, by the {self.rule} rule>"

    def __len__(self) -> int:
        return self._record().pattern_count

    def __bool__(self) -> bool:
        return True  # even when empty

    @property
    def kind(self) -> str:
        return self._settings.kind

    @property
    def rule(self) -> str:
        return self._settings.rule

    @property
    def columns(self) -> tuple[str, ...] | None:
        return self._settings.columns

    @property
    def encoding(self) -> str | None:
        """None until it is given, or chosen by the first pattern."""
        return self._current_settings().encoding

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The working shape; None until it is given, or chosen by the first pattern."""
        return self._current_settings().public_shape

    @property
    def capacity(self) -> int | None:
        """The most patterns that the rule takes; None if it sets no limit, or has no shape yet."""
        return self._current_settings().capacity

    @property
    def revision(self) -> int:
        """It rises by one with each write."""
        return self._record().revision

    def to_json(self) -> dict[str, Any]:
        """The name, the settings and the count."""
        record = self._record()
        shape = Settings.from_json(record.settings).public_shape
        described = {"name": self.name, **record.settings, "count": record.pattern_count}
        return {**described, "shape": shape and list(shape)}

    def add(
        self,
        patterns: Iterable[Any],
        ids: Iterable[str | int | None] | None = None,
        metadata: Iterable[Any] | None = None,
    ) -> list[str]:
        """Store patterns, replacing those with the same ids. All are on the disk, or none is.

        `patterns` is a stacked array, or a sequence of arrays, lists, `Path`s or files' bytes.
        `metadata` has a JSON value for each. Returns the ids, which are made up where not given.
        """
        items = as_batch("patterns", patterns, kind_of(self._settings))
        given = [None] * len(items) if ids is None else listed("ids", ids, len(items))
        notes = (
            [None] * len(items) if metadata is None else listed("metadata", metadata, len(items))
        )
        names = converted(
            lambda n: uuid4().hex if given[n] is None else own_id(given[n]),
            range(len(items)),
            lambda n: name_of(items[n], f"pattern {n}"),
        )
        if repeat := first_repeat(names):
            raise InvalidInput(f"id {repeat!r} is given twice; give each pattern its own")

        def name(n: int) -> str:
            return name_of(items[n], f"pattern {n if given[n] is None else repr(names[n])}")

        def prepared(settings: Settings) -> list[storage.NewPattern]:
            kind = kind_of(settings)
            return converted(
                lambda n: storage.NewPattern(
                    names[n], *kind.pattern(items[n]), metadata_text(notes[n])
                ),
                range(len(items)),
                name,
                heavy=self.kind != "vector" and not is_small(items[0]),
            )

        if not items:
            return []
        with translated_errors(self.name):
            while not self._current_settings().fixed:
                kind = kind_of(self._settings)
                [first] = converted(lambda n: kind.read(items[n]), range(1), name)  # noqa: B023
                settings = self._settings.with_shape(kind.shape_for(first))
                with suppress(storage.Stale):  # another writer has chosen the shape meanwhile
                    self._put(prepared(settings), Contents(settings))
                    return names
            batch = prepared(self._settings)
            if self._settings.capacity is None:
                self._database.put(self.uuid, batch)
                return names
            with self._solving:
                while True:
                    with suppress(storage.Stale):
                        self._put(batch, self._current())
                        return names

    def _put(self, batch: list[storage.NewPattern], before: Contents) -> None:
        """Write, if the bank is still as `before` and its rule can hold the result."""
        settings, after = before.settings, None
        if settings.capacity is not None:
            written = {pattern.id: pattern.working for pattern in batch}
            count = len(before) - len(before.positions(written)) + len(written)
            if count > settings.capacity:
                raise BankFull(
                    f"bank {self.name!r} would hold {count:,} patterns, but {self.rule} holds "
                    f"{settings.capacity:,} in {settings.neurons:,} {settings.encoding} neurons; "
                    "store them in a bank with the exponential rule"
                )
            if not settings.algebra.associative:  # this solve alone can fail within the capacity
                working = self._database.changes(self.uuid, 0).written | written
                after = Contents(settings, before.revision + 1, working)
                after.learned()
        self._database.put(
            self.uuid, batch, settings=settings.to_json(), at_revision=before.revision
        )
        with self._catching_up:
            if after is not None and after.revision > self._contents.revision:
                self._contents = after

    def get(self, id: str | int) -> Pattern:
        """The stored original."""
        id = checked_id(id)
        with translated_errors(self.name):
            stored = self._database.get(self.uuid, [id])
        if not stored:
            raise NotFound(f"bank {self.name!r} has no pattern {id!r}; list its ids to see them")
        return pattern_of(stored[id])

    def ids(self) -> list[str]:
        """Every id, in order."""
        return [id for id, _ in self._page("", None)]

    def page(self, after: str | None = None, limit: int = 100) -> list[tuple[str, Any]]:
        """Ids with their metadata, in order, from the first id past `after`."""
        if not isinstance(limit, Integral) or not 0 < int(limit) < 2**63:
            raise InvalidInput(f"limit is {limit!r}; give a whole number from 1 up")
        rows = self._page(checked_id(after) if after else "", int(limit))
        return [(id, metadata_value(text)) for id, text in rows]

    def _page(self, after: str, limit: int | None) -> list[tuple[str, str | None]]:
        with translated_errors(self.name):
            return self._database.page(self.uuid, after, limit)

    def delete(self, ids: Iterable[str | int]) -> int:
        """Delete those of the patterns that exist, and return how many did."""
        names = [checked_id(id) for id in listed("ids", ids)]
        with translated_errors(self.name):
            return len(self._database.delete(self.uuid, names))

    def recall(
        self, cue: Any, mask: Any = None, *, where: Any = None, limit: int = DEFAULT_LIMIT
    ) -> Result:
        """Find the pattern of which `cue` is a damaged copy.

        `mask` is True where the cue is to be trusted; NaN and None are never trusted.
        `where`, such as {"year": 2020}, leaves out the patterns whose metadata does not fit.
        `limit` is the number of candidates to report.
        """
        return self.recall_many([cue], [mask], where=where, limit=limit)[0]

    def recall_many(
        self,
        cues: Iterable[Any],
        masks: Iterable[Any] | None = None,
        *,
        where: Any = None,
        limit: int = DEFAULT_LIMIT,
    ) -> list[Result]:
        """`recall` for a sequence or a stacked array of cues, on all cores."""
        if not isinstance(limit, Integral) or not 1 <= limit <= limits.CANDIDATES:
            raise InvalidInput(f"limit is {limit!r}; give a number from 1 to {limits.CANDIDATES}")
        return self._recall(cues, masks, filters.checked(where), limit)

    def _recall(
        self, cues: Iterable[Any], masks: Iterable[Any] | None, where: Any, limit: int
    ) -> list[Result]:
        def answered(contents: Contents, chunk: list[Cue]) -> list[Result | None]:
            originals = partial(self._database.get, self.uuid)
            return answers(contents, chunk, self._allowed(contents, where), limit, originals)

        results = []
        with translated_errors(self.name):
            contents = self._current()
            for chunk in cue_chunks(contents.kind, cues, masks):
                for cue, result in zip(chunk, answered(contents, chunk), strict=True):
                    while result is None:
                        [result] = answered(self._current(), [cue])
                    results.append(result)
                    self._has_recalled |= bool(result.id)
        return results

    def recall_at_once(self, cues: Any, masks: Any) -> Result | None:
        """For a server's event loop: the result of a batch of one, or None if it may be slow."""
        contents = self._contents
        with translated_errors(self.name):
            is_ready = self._has_recalled and contents.is_quick
            if not is_ready or self._database.revision(self.uuid) != contents.revision:
                return None
            [[cue]] = cue_chunks(contents.kind, cues, masks)
            if attempt := at_first_sight(contents, cue):
                originals = partial(self._database.get, self.uuid)
                return answers(contents, [cue], None, DEFAULT_LIMIT, originals, [attempt])[0]
        return None

    def repair(self, reading: Any, mask: Any = None, *, where: Any = None) -> Repair:
        """Fill the missing and faulty values of a vector that is like the stored ones, but new."""
        return self.repair_many([reading], [mask], where=where)[0]

    def repair_many(
        self, readings: Iterable[Any], masks: Iterable[Any] | None = None, *, where: Any = None
    ) -> list[Repair]:
        """`repair` for a sequence or a stacked array of vectors, on all cores."""
        if self.kind != "vector" or self.rule == "multiplicative":
            raise InvalidInput(
                f"bank {self.name!r} holds no vectors of numbers, which repair needs; use recall"
            )
        with translated_errors(self.name):
            contents = self._current()
            allowed = self._allowed(contents, filters.checked(where))
            return [
                repair
                for chunk in cue_chunks(contents.kind, readings, masks)
                for repair in spread(lambda cue: repaired(contents, cue, allowed), chunk)
            ]

    def _allowed(self, contents: Contents, where: Any) -> np.ndarray | None:
        if not where or not len(contents):
            return None
        return contents.fields.allowed(where, contents, partial(self._database.metadata, self.uuid))

    def learn(self) -> None:
        """Learn now what would otherwise be learned on first use."""
        with translated_errors(self.name):
            if len(contents := self._current()):
                contents.learned()

    def certificate(self) -> BankCertificate:
        """Whether the bank's network is sure to settle, what it holds, and how full it is."""
        with translated_errors(self.name):
            return certify(self._current())

    def _record(self) -> storage.BankRecord:
        with translated_errors(self.name):
            return self._database.bank(self.uuid)

    def _current_settings(self) -> Settings:
        if not self._settings.fixed:  # once fixed, they never change
            self._settings = Settings.from_json(self._record().settings)
        return self._settings

    def _current(self) -> Contents:
        """The newest revision, caught up by reading only what has changed where that is enough."""
        contents = self._contents
        if self._database.revision(self.uuid) == contents.revision:
            return contents
        with self._catching_up:
            contents, newer = self._contents, None
            bank, deleted, written = self._database.changes(self.uuid, contents.revision)
            if bank.revision == contents.revision:
                return contents
            if contents.revision:
                newer = contents.after(bank.revision, deleted, written)
                if newer is None:
                    bank, _, written = self._database.changes(self.uuid, 0)
            if newer is None:
                newer = Contents(Settings.from_json(bank.settings), bank.revision, written)
            self._contents = newer
            return newer
