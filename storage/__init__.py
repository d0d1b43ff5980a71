"""Rows and bytes in SQLite. Knows no mathematics."""

from storage.database import Database
from storage.errors import BankGone, DatabaseError, NameTaken, Stale
from storage.records import BankRecord, Blob, Changes, NewPattern, StoredPattern

__all__ = [
    "BankGone",
    "BankRecord",
    "Blob",
    "Changes",
    "Database",
    "DatabaseError",
    "NameTaken",
    "NewPattern",
    "Stale",
    "StoredPattern",
]
