"""memory-service repair"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_service.cli import options
from memory_service.cli.terminal import counted, say, say_json
from memory_service.errors import InvalidInput

if TYPE_CHECKING:
    from memory_service.repairing import Repair


def repair(
    name: options.BankName,
    path: Annotated[
        Path, typer.Argument(metavar="TABLE", dir_okay=False, help="A CSV, TSV or npy file.")
    ],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The repaired CSV, TSV or npy file.")],
    where: options.Where = None,
    json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Fill the missing and faulty values of vectors that are like the stored ones."""
    import numpy as np

    from memory_service import filters, tables
    from memory_service.cli.inputs import Inputs
    from memory_service.cli.outputs import Outputs, write_whole

    if out.suffix.lower() not in (*tables.TEXT_SUFFIXES, ".npy"):
        raise InvalidInput(f"--out {out} is not a table; end it with .csv, .tsv or .npy")
    inputs, wanted = Inputs([path], "vector"), filters.parsed(where) if where else None
    if Outputs(out.parent, inputs, also_read=[]).is_input(out):
        raise InvalidInput(f"--out {out} is the input; choose another file")
    with options.existing_store(db) as store:
        bank = store.bank(name)
        columns = bank.columns
        batch = next(inputs.batches(columns, bank.shape), [])
        items, repairs = inputs.without_failures(
            batch, lambda items: bank.repair_many([item.value for item in items], where=wanted)
        )
    for item, one in zip(items, repairs, strict=True):
        if json:
            say_json({"input": item.label, **one.to_json()})
        elif one.status != "intact":
            say(f"{item.label}: {_in_words(one, bool(wanted))}")
    if repairs and (table := inputs.first_table()):
        done = {id(item): one.values for item, one in zip(items, repairs, strict=True)}
        blank = np.full_like(repairs[0].values, np.nan)
        rows = np.stack([done.get(id(item), blank) for item in batch])
        header = table.columns
        if header and columns:  # in the table's order, and then those that it lacks
            header = list(dict.fromkeys([*header, *columns]))
            rows = rows[:, [columns.index(name) for name in header]]
        table = table._replace(values=rows[0] if table.values.ndim == 1 else rows, columns=header)
        write_whole(out, tables.table_bytes(table, out.suffix))
        if not json:
            repaired = sum(one.status == "repaired" for one in repairs)
            say(f"Wrote {counted(len(batch), 'row')} to {out}, {repaired:,} of them repaired")
    raise typer.Exit(1 if inputs.failures else 0)


def _in_words(repair: Repair, filtered: bool) -> str:
    if repair.status == "unknown":
        return (
            f"unknown (no stored vector{' that fits --where' * filtered} is like it; left as it is)"
        )
    names = (f"column {one + 1}" if isinstance(one, int) else one for one in repair.changed)
    return f"repaired {', '.join(names)}"
