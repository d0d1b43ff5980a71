"""memory-service demo"""

from pathlib import Path
from typing import Annotated

import typer

from memory_service.cli.terminal import say, say_table


def demo(
    out: Annotated[
        Path, typer.Option(file_okay=False, help="A folder for the picture and the database.")
    ] = Path("demo-output"),
) -> None:
    """Store some photos, damage them, recall them, and denoise one."""
    say("Storing and recalling photos. The first run also compiles kernels, for 20 seconds or so.")
    from memory_service import demo

    out.mkdir(parents=True, exist_ok=True)
    trials = demo.run(out / "demo.db")
    say("")
    say_table(
        ["network", "rule", "recalled", "stranger", "cue dB", "state dB", "sweeps", "ms"],
        map(demo.summary, trials),
    )
    demo.sheet(trials).save(out / "recall.png")
    before, after = demo.denoised_photo(out / "denoise.png")
    say("")
    say("recalled: originals given back bit for bit. stranger: the answer to a photo never stored.")
    say("dB: median PSNR against the original, of the cues and of the networks' settled states.")
    say(f"A photo that was never stored is denoised from {before:.1f} to {after:.1f} dB.")
    say(f"Pictures: {out / 'recall.png'}, {out / 'denoise.png'}")
    say(f"Database: {out / 'demo.db'}")
