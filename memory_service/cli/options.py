"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from memory_service.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from memory_service.store import Store

DEFAULT_DB = "memory.db"

BankName = Annotated[str, Argument(metavar="BANK", help="The bank's name.")]
Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Files or folders.")]
Db = Annotated[str, Option("--db", envvar="MEMORY_SERVICE_DB", help="The database file.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Kind = Annotated[str | None, Option(help="image, vector or patch; for `bank create`, also code.")]
Rule = Annotated[
    str | None, Option(help="exponential (the default), projection, hebbian or multiplicative.")
]
Encoding = Annotated[
    str | None,
    Option(help="complex, quaternion, octonion or bipolar. By default it suits the bank."),
]
Shape = Annotated[
    str | None, Option(help="The size at which patterns are compared, such as 256x256 or 64x64x3.")
]
Mask = Annotated[
    Path | None,
    Option(
        exists=True, dir_okay=False, help="An image or npy file: white where to trust the inputs."
    ),
]
Where = Annotated[
    str | None, Option(help="Only patterns whose metadata fits, such as '{\"year\": 2020}'.")
]


def parsed_shape(text: str | None) -> tuple[int, ...] | None:
    try:
        return None if text is None else tuple(map(int, text.lower().replace(",", "x").split("x")))
    except ValueError:
        raise InvalidInput(f"--shape {text} is not a shape; write it as 128x128") from None


def existing_store(db: str) -> Store:
    """Open a database, without creating one where a name was mistyped."""
    from memory_service.store import Store

    if "://" not in db and not Path(db).expanduser().exists():
        raise NotFound(f"there is no database {db}; store something first, or name one with --db")
    return Store(db)
