"""What `storage` raises."""


class DatabaseError(Exception):
    """The database cannot be opened, read or written. The message names the cause."""


class NameTaken(Exception):
    """A bank of that name exists."""


class BankGone(Exception):
    """The bank has been deleted."""


class Stale(Exception):
    """The bank has changed since the revision on which a write depends."""
