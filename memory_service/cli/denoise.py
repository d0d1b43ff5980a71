"""memory-service denoise"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from memory_service.cli import options


def denoise(
    paths: options.Inputs,
    out: Annotated[Path, Option(file_okay=False, help="A folder for the clean images.")],
    sigma: Annotated[
        float | None,
        Option(
            help="White noise's strength in the images' units, as 25 for 8 bits. Else measured."
        ),
    ] = None,
    quality: Annotated[str, Option(help="instant or fast.")] = "fast",
    bank: Annotated[
        str | None, Option(help="A patch bank of clean examples, or an image bank of originals.")
    ] = None,
    mask: options.Mask = None,
    reference: Annotated[
        Path | None,
        Option(exists=True, file_okay=False, help="A folder of true images: prints PSNR and SSIM."),
    ] = None,
    sheet: Annotated[
        Path | None, Option(dir_okay=False, help="A PNG file in which to draw before and after.")
    ] = None,
    json: options.Json = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Denoise images, keeping their names, formats and metadata.

    An interrupted run continues where it stopped.
    """
    from memory_service.cli.denoising_run import Run
    from memory_service.denoising import check_options
    from memory_service.errors import InvalidInput

    if sheet and sheet.suffix.lower() != ".png":
        raise InvalidInput(f"--sheet {sheet} is not a PNG file; end its name with .png")
    with ExitStack() as stack:
        owner = None if bank is None else stack.enter_context(options.existing_store(db)).bank(bank)
        check_options(sigma, quality, owner)
        failures = Run(out, sigma, quality, owner, mask, reference, sheet, json).over(paths)
    raise typer.Exit(1 if failures else 0)
