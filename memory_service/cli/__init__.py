"""The command line. Commands import what they need as they run, so that --help is quick."""

import io
import sys

import typer

from memory_service.cli import banks, demo, denoise, recall, repair, serve, store
from memory_service.cli.terminal import complain
from memory_service.errors import AlreadyExists, InvalidInput, MemoryServiceError, NotFound

app = typer.Typer(
    help="Store images and vectors, recall them from damaged copies, and denoise images.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in demo.demo, store.store, recall.recall, repair.repair, denoise.denoise, serve.serve:
    app.command()(command)
app.add_typer(banks.app, name="bank")


def main() -> None:
    """Exit 0: all done. 1: something failed, and the rest was done. 2: wrong usage."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every letter
    try:
        app(prog_name="memory-service")
    except MemoryServiceError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, InvalidInput | NotFound | AlreadyExists) else 1)
    except OSError as error:
        complain(f"cannot use {error.filename or 'a file'} ({error.strerror}); check the path")
        sys.exit(1)
