"""Opening a database, and the two kinds of transaction."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import sqlalchemy as sa

from storage import schema
from storage.errors import DatabaseError

#: Seconds for which a write waits for another process's write.
_PATIENCE = 30


class Connections:
    """A pool of connections to a database that is ours, and at the current schema."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.path = _file(location)
        self._engine: sa.Engine | None = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.path)),
            # The driver's own transactions begin too late, and lose concurrent updates.
            connect_args={"timeout": _PATIENCE, "isolation_level": None},
            max_overflow=-1,
        )
        sa.event.listen(self._engine, "connect", _configure)
        # Threads queue here, as SQLite would have them sleep and poll.
        self._writer = threading.Lock()
        # Taking a connection from the pool costs more than a small query does.
        self._readers: SimpleQueue[sa.PoolProxiedConnection] = SimpleQueue()
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._engine:
            while not self._readers.empty():
                self._readers.get().close()
            self._engine.dispose()
            self._engine = None

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that sees one moment of the database, and blocks nobody."""
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """The one write transaction. When the block ends, it is on the disk."""
        with self._writer, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def rows(self, query: str, *parameters: object) -> list[Any]:
        """One query, straight to the driver: a tenth of the cost, for those of every recall."""
        engine = self._open_engine()
        try:
            connection = self._readers.get_nowait()
        except Empty:
            connection = None
        try:
            connection = connection or engine.raw_connection()
            rows = connection.cursor().execute(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error
        self._readers.put(connection)
        return list(rows)

    @contextmanager
    def _transaction(self, first_statement: str) -> Iterator[sa.Connection]:
        try:
            with self._open_engine().begin() as connection:
                connection.exec_driver_sql(first_statement)
                yield connection
        except sa.exc.DBAPIError as error:
            raise self._explained(error.orig) from error

    def _open_engine(self) -> sa.Engine:
        if self._engine is None:
            raise DatabaseError(f"the database {self.path} has been closed; open it again")
        return self._engine

    def _explained(self, error: BaseException | None) -> DatabaseError:
        cause = getattr(error, "sqlite_errorname", "")
        if cause == "SQLITE_NOTADB":
            return self._foreign()
        cure = _CURES.get("_".join(cause.split("_")[:2]), "check the file and its disk")
        return DatabaseError(f"cannot use {self.path} ({error}); {cure}")

    def _prepare(self) -> None:
        with self.reading() as connection:
            if self._version(connection) == schema.VERSION:
                return
        self._use_write_ahead_log()
        with self.writing() as connection:
            _migrate(connection)  # does nothing if another process got there first

    def _version(self, connection: sa.Connection) -> str | None:
        """The schema version, or None for an empty database. Writes nothing."""
        inspector = sa.inspect(connection)
        names = {*inspector.get_table_names(), *inspector.get_view_names()}
        if not names:
            return None
        if not {"alembic_version", "banks", "patterns", "deletions"} <= names:
            raise self._foreign()
        version = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if version not in {path.name.split("_")[0] for path in _MIGRATIONS.glob("versions/*.py")}:
            raise DatabaseError(
                f"{self.path} was written by a newer memory-service (schema {version}, where this "
                f"one knows up to {schema.VERSION}); upgrade memory-service to open it"
            )
        return version

    def _foreign(self) -> DatabaseError:
        return DatabaseError(f"{self.path} is not a memory-service database; choose another file")

    def _use_write_ahead_log(self) -> None:
        # The switch does not wait for others that have the file open, as other statements do.
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                with self._transaction("PRAGMA journal_mode = WAL"):
                    return
            except DatabaseError as error:
                if _CURES["SQLITE_BUSY"] not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


_MIGRATIONS = Path(__file__).with_name("migrations")

_CURES = {
    "SQLITE_BUSY": "another process is writing, so try again",
    "SQLITE_CANTOPEN": "check that its folder exists and may be written",
    "SQLITE_CORRUPT": "restore it from a backup",
    "SQLITE_FULL": "free some disk space",
    "SQLITE_READONLY": "allow writing to it and its folder",
}


def _file(location: str | os.PathLike[str]) -> Path:
    if not isinstance(location, str | os.PathLike):
        raise DatabaseError(f"{location!r:.60} names no database; give the path of a file")
    if isinstance(location, str) and "://" in location:
        scheme = location.split("://")[0]  # the rest may hold a password
        if scheme not in ("sqlite", "sqlite+pysqlite"):
            raise DatabaseError(f"{scheme} databases are not supported; give the path of a file")
        location = sa.make_url(location).database or ""
    if location in ("", ":memory:"):
        raise DatabaseError("a database in memory would not last; give the path of a file")
    # Absolute, because connections are also opened later, perhaps from another working folder.
    return Path(location).expanduser().absolute()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")


def _migrate(connection: sa.Connection) -> None:
    # Alembic is slow to import, and most starts have no need of it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with _alembic:
        command.upgrade(config, "head")


# Alembic keeps the running migration in module globals.
_alembic = threading.Lock()
