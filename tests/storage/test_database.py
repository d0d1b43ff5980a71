import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from storage import BankGone, Blob, Database, DatabaseError, NameTaken, NewPattern, Stale, schema


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "test.db")) as opened:
        yield opened


@pytest.fixture
def uuid(database):
    return database.create_bank("bank", {"kind": "any"}).uuid


def new(id, data=b"data"):
    return NewPattern(id, Blob("original", data), Blob("working", data[:2]), None)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_build_the_schema_that_the_code_uses(database):
    engine = sa.create_engine(f"sqlite:///{database.path}")
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.tables) == []
        assert context.get_current_revision() == schema.VERSION
    engine.dispose()


def test_every_byte_comes_back_after_reopening(database, uuid):
    data = bytes(range(256)) * 5000
    database.put(uuid, [new("a'; --\N{SNOWMAN}", data)])
    database.close()
    with closing(Database(database.path)) as again:
        [stored] = again.get(uuid, ["a'; --\N{SNOWMAN}", "absent"]).values()
    assert stored.original == ("original", data)


def test_a_batch_that_fails_late_leaves_nothing(database, uuid):
    database.put(uuid, [new("0", b"old")])
    batch = [new(str(n)) for n in range(6000)]
    with pytest.raises(DatabaseError):
        database.put(uuid, [*batch, new("bad")._replace(original=Blob(None, b""))])
    assert database.get(uuid, ["0", "1"]).keys() == {"0"}
    assert database.get(uuid, ["0"])["0"].original.data == b"old"
    assert (database.bank(uuid).revision, database.bank(uuid).pattern_count) == (1, 1)


def test_changes_hold_only_what_came_after_a_revision(database, uuid):
    database.put(uuid, [new("a"), new("b"), new("c")])
    assert database.delete(uuid, ["a", "b", "absent"]) == ["a", "b"]
    database.put(uuid, [new("b", b"again"), new("d")])
    changes = database.changes(uuid, since=1)
    assert sorted(changes.deleted) == ["a", "b"]
    assert changes.written == {"b": ("working", b"ag"), "d": ("working", b"da")}
    assert (changes.bank.revision, changes.bank.pattern_count) == (3, 3)
    assert database.changes(uuid, since=3).written == {}


def test_names_revisions_and_deleted_banks_are_checked(database, uuid):
    with pytest.raises(NameTaken):
        database.create_bank("bank", {})
    database.put(uuid, [new("a")])
    with pytest.raises(Stale):
        database.put(uuid, [new("b")], at_revision=0)
    database.delete_bank(uuid)
    database.create_bank("bank", {})
    with pytest.raises(BankGone):
        database.put(uuid, [new("b")])
    assert execute(database.path, "SELECT * FROM patterns") == []


def test_a_damaged_original_is_reported_and_not_returned(database, uuid):
    database.put(uuid, [new("a")])
    execute(database.path, "UPDATE patterns SET original = x'64617462'")
    with pytest.raises(DatabaseError, match="'a' of bank 'bank' is damaged"):
        database.get(uuid, ["a"])


WRITER = """
import sys, storage
database = storage.Database(sys.argv[1])
try:
    database.create_bank("bank", {})
except storage.NameTaken:
    pass
blob = storage.Blob("f", b"x" * 2000)
for n in range(int(sys.argv[3])):
    batch = [storage.NewPattern(f"{sys.argv[2]}-{n}-{k}", blob, blob, None) for k in range(20)]
    database.put(database.find_bank("bank").uuid, batch)
    print(n, flush=True)
"""


def writer(path, name, batches):
    command = [sys.executable, "-c", WRITER, str(path), name, str(batches)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_processes_that_race_to_create_and_write_lose_nothing(tmp_path):
    writers = [writer(tmp_path / "new.db", name, 25) for name in "abc"]
    with ThreadPoolExecutor() as threads:
        list(threads.map(subprocess.Popen.communicate, writers))
    assert [process.returncode for process in writers] == [0, 0, 0]
    assert execute(tmp_path / "new.db", "SELECT revision, pattern_count FROM banks") == [(75, 1500)]


def test_a_killed_writer_leaves_whole_batches_and_all_it_acknowledged(database, uuid):
    with writer(database.path, "a", 100_000) as process:
        for _ in range(30):
            acknowledged = int(process.stdout.readline())
            assert database.get(uuid, [f"a-{acknowledged}-19"])  # seen at once
        process.kill()
    count = len(database.page(uuid, "", None))
    assert count == database.bank(uuid).pattern_count
    assert count >= 600
    assert count % 20 == 0


def newer(path):
    Database(path).close()
    execute(path, "UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "newer memory-service"),
        (lambda path: execute(path, "CREATE TABLE banks (iban)"), "not a memory-service database"),
        (lambda path: path.write_text("a shopping list\n" * 99), "not a memory-service database"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, make, message):
    path = tmp_path / "other.db"
    make(path)
    before = path.read_bytes()
    with pytest.raises(DatabaseError, match=message):
        Database(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["what? 100%.db", "a#b&c=d.db"])
def test_a_path_is_not_read_as_a_url(tmp_path, name):
    Database(tmp_path / name).close()
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_other_locations_are_refused_without_showing_a_password(tmp_path):
    with pytest.raises(DatabaseError, match="folder exists"):
        Database(tmp_path / "absent" / "test.db")
    with pytest.raises(DatabaseError, match="would not last"):
        Database(":memory:")
    with pytest.raises(DatabaseError) as refusal:
        Database("mysql://user:secret@localhost/db")
    assert "secret" not in str(refusal.value)
