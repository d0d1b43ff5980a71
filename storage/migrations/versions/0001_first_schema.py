"""Banks, their patterns, the record of deletions, and learned patch memories."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    def bank_key() -> sa.Column[int]:
        owner = sa.ForeignKey("banks.key", ondelete="CASCADE")
        return sa.Column("bank", sa.Integer, owner, primary_key=True)

    def required(**columns: type[sa.types.TypeEngine]) -> list[sa.Column]:
        return [sa.Column(name, kind, nullable=False) for name, kind in columns.items()]

    op.create_table(
        "banks",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("uuid", sa.Text, nullable=False, unique=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        *required(settings=sa.JSON, revision=sa.BigInteger, pattern_count=sa.BigInteger),
    )
    op.create_table(
        "patterns",
        bank_key(),
        sa.Column("id", sa.Text, primary_key=True),
        *required(revision=sa.BigInteger),
        sa.Column("metadata", sa.Text),
        *required(working_format=sa.Text, working_checksum=sa.BigInteger, working=sa.LargeBinary),
        *required(original_format=sa.Text, original_checksum=sa.BigInteger),
        *required(original=sa.LargeBinary),
    )
    op.create_index("patterns_by_revision", "patterns", ["bank", "revision"])
    op.create_table(
        "deletions",
        bank_key(),
        sa.Column("id", sa.Text, primary_key=True),
        *required(revision=sa.BigInteger),
    )
    op.create_index("deletions_by_revision", "deletions", ["bank", "revision"])
    op.create_table(
        "patch_memories",
        bank_key(),
        *required(revision=sa.BigInteger, format=sa.Text, checksum=sa.BigInteger),
        *required(data=sa.LargeBinary),
    )
