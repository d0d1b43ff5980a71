"""Banks and their patterns, as rows and bytes. Each method is one transaction."""

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from storage.connection import Connections
from storage.errors import BankGone, DatabaseError, NameTaken, Stale
from storage.records import BankRecord, Blob, Changes, NewPattern, StoredPattern
from storage.schema import banks, deletions, patch_memories, patterns

# Statements that run on every recall or write are built once.
_BY_UUID = banks.select().where(banks.c.uuid == sa.bindparam("uuid"))
_BY_NAME = banks.select().where(banks.c.name == sa.bindparam("name"))
_UPDATE_BANK = banks.update().where(banks.c.key == sa.bindparam("bank"))


def _chosen(table: sa.Table) -> sa.ColumnElement[bool]:
    ids: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
    return sa.and_(table.c.bank == sa.bindparam("bank"), table.c.id.in_(ids))


_NAMED = "SELECT key, uuid, name, settings, revision, pattern_count FROM banks WHERE name = ?"
_REVISION = "SELECT revision FROM banks WHERE uuid = ?"
_ORIGINALS = """
    SELECT name, id, original_format, original, original_checksum, metadata, patterns.revision
    FROM banks JOIN patterns ON bank = banks.key AND id IN (SELECT value FROM json_each(?))
    WHERE uuid = ?
"""
_REMOVE = patterns.delete().where(_chosen(patterns)).returning(patterns.c.id)
_FORGET_DELETIONS = deletions.delete().where(_chosen(deletions))
_FORGET_MEMORY = patch_memories.delete().where(patch_memories.c.bank == sa.bindparam("bank"))


class Database:
    """Safe to share between threads, and to open from several processes."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self._connections = Connections(location)
        self.path = self._connections.path

    def close(self) -> None:
        self._connections.close()

    def create_bank(self, name: str, settings: dict[str, Any]) -> BankRecord:
        uuid = uuid4().hex
        with self._connections.writing() as connection:
            if connection.execute(_BY_NAME, {"name": name}).first():
                raise NameTaken(name)
            row = {"uuid": uuid, "name": name, "settings": settings}
            connection.execute(banks.insert(), {**row, "revision": 0, "pattern_count": 0})
            return _bank(connection, uuid)

    def banks(self) -> list[BankRecord]:
        with self._connections.reading() as connection:
            rows = connection.execute(banks.select().order_by(banks.c.name))
            return [BankRecord(*row) for row in rows]

    def find_bank(self, name: str) -> BankRecord | None:
        for key, uuid, _, settings, revision, count in self._connections.rows(_NAMED, name):
            return BankRecord(key, uuid, name, json.loads(settings), revision, count)
        return None

    def bank(self, uuid: str) -> BankRecord:
        with self._connections.reading() as connection:
            return _bank(connection, uuid)

    def delete_bank(self, uuid: str) -> None:
        with self._connections.writing() as connection:
            connection.execute(banks.delete().where(banks.c.uuid == uuid))

    def put(
        self,
        uuid: str,
        batch: Sequence[NewPattern],
        *,
        settings: dict[str, Any] | None = None,
        at_revision: int | None = None,
    ) -> BankRecord:
        """Add or replace patterns with distinct ids, and perhaps change the settings with them.

        With `at_revision`, raises `Stale` unless the bank is still at that revision.
        """
        with self._connections.writing() as connection:
            bank = _bank(connection, uuid)
            if at_revision not in (None, bank.revision):
                raise Stale
            replaced = _remove(connection, bank, [pattern.id for pattern in batch])
            for part in _parts(batch):
                connection.execute(patterns.insert(), [_row(bank, pattern) for pattern in part])
            bank = replace(bank, settings=settings or bank.settings)
            return _advance(connection, bank, len(batch) - len(replaced))

    def delete(self, uuid: str, ids: Sequence[str]) -> list[str]:
        """Delete those of the patterns that exist, and return their ids."""
        with self._connections.writing() as connection:
            bank = _bank(connection, uuid)
            removed = _remove(connection, bank, ids)
            for part in _parts(removed):
                connection.execute(_FORGET_DELETIONS, {"bank": bank.key, "ids": part})
                rows = [{"bank": bank.key, "id": id, "revision": bank.revision + 1} for id in part]
                connection.execute(deletions.insert(), rows)
            if removed:
                _advance(connection, bank, -len(removed))
            return removed

    def revision(self, uuid: str) -> int:
        for (revision,) in self._connections.rows(_REVISION, uuid):
            return int(revision)
        raise BankGone

    def get(self, uuid: str, ids: Sequence[str]) -> dict[str, StoredPattern]:
        """Those of the patterns that exist, by id."""
        rows = self._connections.rows(_ORIGINALS, json.dumps(ids), uuid)
        if not rows:
            self.revision(uuid)  # raises if the bank is gone
        return {
            id: StoredPattern(id, _checked(name, id, Blob(format, data), checksum), notes, revision)
            for name, id, format, data, checksum, notes, revision in rows
        }

    def metadata(self, uuid: str, since: int) -> list[tuple[str, str | None]]:
        """The ids and metadata of the patterns that were written after a revision."""
        with self._connections.reading() as connection:
            own = patterns.c.bank == _bank(connection, uuid).key
            query = sa.select(*patterns.c["id", "metadata"]).where(own, patterns.c.revision > since)
            return [(id, metadata) for id, metadata in connection.execute(query)]

    def page(self, uuid: str, after: str, limit: int | None) -> list[tuple[str, str | None]]:
        """Ids and their metadata, in order, from the first id past `after`."""
        with self._connections.reading() as connection:
            query = sa.select(*patterns.c["id", "metadata"]).order_by(patterns.c.id).limit(limit)
            query = query.where(
                patterns.c.bank == _bank(connection, uuid).key, patterns.c.id > after
            )
            return [(id, metadata) for id, metadata in connection.execute(query)]

    def changes(self, uuid: str, since: int) -> Changes:
        """What has happened after a revision. An empty bank starts at revision 0."""
        with self._connections.reading() as connection:
            bank = _bank(connection, uuid)
            if bank.revision == since:
                return Changes(bank, [], {})

            def newer(table: sa.Table, *columns: str) -> sa.CursorResult[*tuple[Any, ...]]:
                query = sa.select(*table.c[columns]).where(table.c.bank == bank.key)
                return connection.execute(query.where(table.c.revision > since))

            rows = newer(patterns, "id", "working_format", "working", "working_checksum").all()
            written = {
                id: _checked(bank.name, id, Blob(format, data), checksum)
                for id, format, data, checksum in rows
            }
            return Changes(bank, list(newer(deletions, "id").scalars()) if since else [], written)

    def patch_memory(self, uuid: str) -> Blob | None:
        """What has been learned from the bank as it is now. A damaged one is learned again."""
        with self._connections.reading() as connection:
            query = sa.select(*patch_memories.c["format", "data", "checksum"])
            own = patch_memories.c.bank == _bank(connection, uuid).key
            row = connection.execute(query.where(own)).first()
        return Blob(row[0], row[1]) if row and zlib.crc32(row[1]) == row[2] else None

    def put_patch_memory(self, uuid: str, memory: Blob, at_revision: int) -> None:
        """Raises `Stale` unless the bank is still at the revision from which it was learned."""
        with self._connections.writing() as connection:
            bank = _bank(connection, uuid)
            if bank.revision != at_revision:
                raise Stale
            row = {"bank": bank.key, "revision": at_revision, "checksum": zlib.crc32(memory.data)}
            connection.execute(_FORGET_MEMORY, {"bank": bank.key})
            connection.execute(patch_memories.insert(), row | memory._asdict())


def _bank(connection: sa.Connection, uuid: str) -> BankRecord:
    row = connection.execute(_BY_UUID, {"uuid": uuid}).first()
    if row is None:
        raise BankGone
    return BankRecord(*row)


def _advance(connection: sa.Connection, bank: BankRecord, growth: int) -> BankRecord:
    changed: dict[str, Any] = {
        "settings": bank.settings,
        "revision": bank.revision + 1,
        "pattern_count": bank.pattern_count + growth,
    }
    connection.execute(_UPDATE_BANK, {"bank": bank.key, **changed})
    connection.execute(_FORGET_MEMORY, {"bank": bank.key})
    return replace(bank, **changed)


def _remove(connection: sa.Connection, bank: BankRecord, ids: Sequence[str]) -> list[str]:
    removed: list[str] = []
    for part in _parts(ids):
        removed += connection.scalars(_REMOVE, {"bank": bank.key, "ids": part})
    return removed


def _row(bank: BankRecord, pattern: NewPattern) -> dict[str, Any]:
    return {
        "bank": bank.key,
        "id": pattern.id,
        "revision": bank.revision + 1,
        "working_format": pattern.working.format,
        "working_checksum": zlib.crc32(pattern.working.data),
        "working": pattern.working.data,
        "metadata": pattern.metadata,
        "original_format": pattern.original.format,
        "original_checksum": zlib.crc32(pattern.original.data),
        "original": pattern.original.data,
    }


def _checked(bank: str, id: str, blob: Blob, checksum: int) -> Blob:
    if zlib.crc32(blob.data) != checksum:
        raise DatabaseError(
            f"pattern {id!r} of bank {bank!r} is damaged on the disk; store it again or delete it"
        )
    return blob


def _parts(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Pieces small enough to be the parameters of one statement."""
    return (items[start : start + 5000] for start in range(0, len(items), 5000))
