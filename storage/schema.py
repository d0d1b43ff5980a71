"""The tables as they are now. Each change to them needs a migration."""

import sqlalchemy as sa

#: The newest migration.
VERSION = "0001"

tables = sa.MetaData()

banks = sa.Table(
    "banks",
    tables,
    sa.Column("key", sa.Integer, primary_key=True),
    # Names and keys can come back after a delete, so handles and caches hold this.
    sa.Column("uuid", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("settings", sa.JSON, nullable=False),
    # Rises by one with each write to the bank.
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("pattern_count", sa.BigInteger, nullable=False),
)


def _bank_key() -> sa.Column[int]:
    return sa.Column(
        "bank", sa.Integer, sa.ForeignKey("banks.key", ondelete="CASCADE"), primary_key=True
    )


patterns = sa.Table(
    "patterns",
    tables,
    _bank_key(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("metadata", sa.Text),
    sa.Column("working_format", sa.Text, nullable=False),
    sa.Column("working_checksum", sa.BigInteger, nullable=False),
    sa.Column("working", sa.LargeBinary, nullable=False),
    sa.Column("original_format", sa.Text, nullable=False),
    sa.Column("original_checksum", sa.BigInteger, nullable=False),
    # Last, so that SQLite reads its pages only when it is asked for.
    sa.Column("original", sa.LargeBinary, nullable=False),
    sa.Index("patterns_by_revision", "bank", "revision"),
)

deletions = sa.Table(
    "deletions",
    tables,
    _bank_key(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Index("deletions_by_revision", "bank", "revision"),
)

# What a bank of clean examples has learned, and from which of its revisions.
patch_memories = sa.Table(
    "patch_memories",
    tables,
    _bank_key(),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("format", sa.Text, nullable=False),
    sa.Column("checksum", sa.BigInteger, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)
