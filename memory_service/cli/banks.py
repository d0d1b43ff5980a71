"""memory-service bank"""

from typing import Annotated, Any

import typer

from memory_service.cli import options
from memory_service.cli.terminal import counted, say, say_json, say_table
from memory_service.errors import NotFound

app = typer.Typer(help="Create, list, show and delete banks.", no_args_is_help=True)

_FIELDS = "name", "kind", "count", "shape", "encoding", "rule"


@app.command()
def create(
    name: options.BankName,
    kind: options.Kind = None,
    rule: options.Rule = None,
    encoding: options.Encoding = None,
    shape: options.Shape = None,
    columns: Annotated[str | None, typer.Option(help="Names for a vector's values: a,b,c.")] = None,
    constraint: Annotated[
        list[str] | None,
        typer.Option(help='For a code, such as "exactly 2 of 5". Give it once for each.'),
    ] = None,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Create an empty bank."""
    from memory_service.store import Store

    with Store(db) as store:
        bank = store.create_bank(
            name,
            kind or ("code" if constraint else "image"),
            shape=options.parsed_shape(shape),
            encoding=encoding,
            rule=rule,
            constraints=constraint or None,
            columns=None if columns is None else [column.strip() for column in columns.split(",")],
        )
        say(f"Created the {bank.kind} bank {bank.name!r}.")


@app.command("list")
def list_(json: options.Json = False, db: options.Db = options.DEFAULT_DB) -> None:
    """List the banks."""
    try:
        with options.existing_store(db) as store:
            banks = [bank.to_json() for bank in store.banks()]
    except NotFound:
        banks = []
    if json:
        for bank in banks:
            say_json(bank)
    elif banks:
        say_table(_FIELDS, ([_shown(bank[field]) for field in _FIELDS] for bank in banks))
    else:
        say(f"There are no banks in {db}.")


@app.command()
def show(
    name: options.BankName, json: options.Json = False, db: options.Db = options.DEFAULT_DB
) -> None:
    """Show a bank's settings and its certificate."""
    with options.existing_store(db) as store:
        bank = store.bank(name)
        described, certificate = bank.to_json(), bank.certificate()
    if json:
        say_json({**described, "certificate": certificate.to_json()})
        return
    for field in _FIELDS:
        say(f"{field:9} {_shown(described[field])}")
    if described["columns"]:
        say(f"{'columns':9} {', '.join(described['columns'])}")
    for constraint in described["constraints"] or ():
        say(f"{'obeys':9} {' '.join(f'{key} {value}' for key, value in constraint.items()):.200}")
    for line in str(certificate).splitlines():
        say(line)


@app.command()
def delete(name: options.BankName, db: options.Db = options.DEFAULT_DB) -> None:
    """Delete a bank and all its patterns."""
    with options.existing_store(db) as store:
        count = len(store.bank(name))
        store.delete_bank(name)
    say(f"Deleted {name!r} and its {counted(count, 'pattern')}.")


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return "x".join(map(str, value))
    return "(not chosen yet)" if value is None else str(value)
