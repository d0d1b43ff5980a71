"""A database of banks."""

import os
from collections.abc import Sequence
from typing import Any, Self

import storage
from memory_service.bank import Bank, translated_errors
from memory_service.code_bank import CodeBank
from memory_service.errors import AlreadyExists, NotFound
from memory_service.labels import checked_name
from memory_service.patch_bank import PatchBank
from memory_service.settings import Settings

_CLASSES: dict[str, type[Bank]] = {"code": CodeBank, "patch": PatchBank}


class Store:
    """Open or create a database, given its path or an `sqlite:///` URL."""

    def __init__(self, location: str | os.PathLike[str] = "memory.db") -> None:
        with translated_errors():
            self._database = storage.Database(location)
        # A bank holds its learned network, so the same one is handed out each time.
        self._banks: dict[str, Bank] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Store {self._database.path}>"

    def close(self) -> None:
        self._banks.clear()
        self._database.close()

    def create_bank(
        self,
        name: str,
        kind: str = "image",
        *,
        shape: int | Sequence[int] | None = None,
        encoding: str | None = None,
        rule: str | None = None,
        columns: Sequence[str] | None = None,
        constraints: Any = None,
    ) -> Bank:
        """Create an empty bank of "image"s or "vector"s, or a "code" given by `constraints`.

        A "patch" bank takes clean examples, from which it learns a memory for `denoise`.
        What is left out of `shape` (the size at which patterns are compared) and `encoding` is
        chosen by the first pattern. With `columns`, a vector may be a mapping keyed by them.
        The rule is "exponential" unless given, or "multiplicative" for a code.
        """
        settings = Settings.chosen(kind, rule, encoding, shape, columns, constraints)
        try:
            with translated_errors():
                return self._opened(
                    self._database.create_bank(checked_name(name), settings.to_json())
                )
        except storage.NameTaken:
            raise AlreadyExists(
                f"there is already a bank {name!r}; use it, or choose another name"
            ) from None

    def bank(self, name: str) -> Bank:
        with translated_errors():
            record = self._database.find_bank(checked_name(name))
        if record is None:
            self._banks.pop(name, None)
            others = ", ".join(repr(bank.name) for bank in self.banks()[:10])
            cure = f"create it, or choose from {others}" if others else "create it first"
            raise NotFound(f"there is no bank {name!r}; {cure}")
        return self._opened(record)

    def banks(self) -> list[Bank]:
        """Every bank, by name."""
        with translated_errors():
            return [self._opened(record) for record in self._database.banks()]

    def delete_bank(self, name: str) -> None:
        """Delete a bank and all its patterns."""
        with translated_errors():
            self._database.delete_bank(self.bank(name).uuid)
        self._banks.pop(name, None)

    def _opened(self, record: storage.BankRecord) -> Bank:
        bank = self._banks.get(record.name)
        if bank is None or bank.uuid != record.uuid:
            opened = _CLASSES.get(record.settings["kind"], Bank)
            bank = self._banks[record.name] = opened(self._database, record)
        return bank
