"""memory-service recall"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memory_service.cli import options
from memory_service.cli.terminal import say, say_json

if TYPE_CHECKING:
    from memory_service.results import Result


def recall(
    name: options.BankName,
    paths: options.Inputs,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="A folder for the recalled originals.")
    ] = None,
    mask: options.Mask = None,
    where: options.Where = None,
    json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Find the stored originals of damaged images or vectors."""
    from memory_service import filters
    from memory_service.cli.inputs import Inputs
    from memory_service.cli.outputs import Outputs

    with options.existing_store(db) as store:
        bank = store.bank(name)
        many = partial(bank.recall_many, where=filters.parsed(where) if where else None)
        inputs = Inputs(paths, bank.kind)
        outputs = out and Outputs(out, inputs, also_read=[mask] if mask else [])
        for batch in inputs.batches(bank.columns, bank.shape):
            items, results = inputs.without_failures(
                batch, lambda items: many([i.value for i in items], [mask] * len(items))
            )
            for item, result in zip(items, results, strict=True):
                if json:
                    say_json({"input": item.label, **result.to_json()})
                else:
                    say(f"{item.label}: {_in_words(result)}")
            if outputs:
                pairs = zip(items, results, strict=True)
                outputs.write(batch, {id(item): r.original for item, r in pairs if r.original})
    raise typer.Exit(1 if inputs.failures else 0)


def _in_words(result: Result) -> str:
    if result.status == "recalled":
        return f"recalled {result.id} (confidence {result.confidence:.2f})"
    if not result.candidates:
        lacking = "valid word was found" if result.kind == "code" else "pattern to compare"
        return f"unknown (no {lacking})"
    shown = result.candidates[: 2 if result.status == "ambiguous" else 1]
    return f"{result.status} (nearest: {', '.join(candidate.id for candidate in shown)})"
