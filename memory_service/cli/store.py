"""memory-service store"""

from contextlib import suppress
from typing import TYPE_CHECKING

import typer

from memory_service.cli import options
from memory_service.cli.terminal import counted, say
from memory_service.errors import AlreadyExists, InvalidInput, NotFound

if TYPE_CHECKING:
    from memory_service.bank import Bank
    from memory_service.cli.inputs import Inputs


def store(
    name: options.BankName,
    paths: options.Inputs,
    rule: options.Rule = None,
    encoding: options.Encoding = None,
    shape: options.Shape = None,
    kind: options.Kind = None,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Store images or vectors, creating the bank if need be.

    An image's id is its path below the folder. Vectors come from npy, CSV or TSV files.
    """
    from memory_service.cli.inputs import Inputs
    from memory_service.settings import Settings
    from memory_service.store import Store

    sizes = options.parsed_shape(shape)
    Settings.chosen(kind or "image", rule, encoding, None, None)
    with Store(db) as banks:
        created = False
        try:
            inputs = Inputs(paths, banks.bank(name).kind)
        except NotFound:
            inputs = Inputs(paths, kind)
            with suppress(AlreadyExists):  # another process has just made it
                banks.create_bank(
                    name,
                    inputs.kind,
                    shape=sizes,
                    encoding=encoding,
                    rule=rule,
                    columns=table.columns if (table := inputs.first_table()) else None,
                )
                created = True
        bank = banks.bank(name)
        if not created:
            _check_agreement(bank, kind=kind, rule=rule, encoding=encoding, shape=sizes)
        try:
            _add(bank, inputs)
            if bank.kind == "patch" and len(bank):
                say("Learning from the examples, which takes up to a minute.")
                say(f"Learned {bank.certificate().learned}.")
        finally:
            if created and not len(bank):  # else the settings of a failed attempt would stay
                banks.delete_bank(name)
    raise typer.Exit(1 if inputs.failures else 0)


def _check_agreement(bank: Bank, **asked: object) -> None:
    for option, value in asked.items():
        actual = getattr(bank, option)
        if isinstance(value, tuple) and actual:
            actual = (*actual, 1)[: len(value)]  # the channels may be left out
        if value not in (None, actual):
            raise InvalidInput(
                f"bank {bank.name!r} has {option} {actual}, not {value}; "
                f"leave out --{option}, or name a new bank"
            )


def _add(bank: Bank, inputs: Inputs) -> None:
    sources: dict[str, str] = {}
    stored, before = 0, len(bank)
    try:
        for batch in inputs.batches(bank.columns, bank.shape):
            fresh = []
            for item in batch:
                if item.id in sources:
                    inputs.fail(
                        f"{item.label} would replace {sources[item.id]}, as both have the id "
                        f"{item.id!r}; rename one, or store a folder that holds both"
                    )
                else:
                    sources[item.id] = item.label
                    fresh.append(item)
            _, ids = inputs.without_failures(
                fresh, lambda items: bank.add([i.value for i in items], [i.id for i in items])
            )
            stored += len(ids)
    finally:
        if stored:
            count, noun = len(bank), "example" if bank.kind == "patch" else bank.kind
            say(f"Stored {counted(stored, noun)} in {bank.name!r}, which holds {count:,}.")
            if (replaced := before + stored - count) > 0:
                say(f"{replaced:,} of them replaced what was stored under the same id.")
