"""Denoising many files: on all cores, with progress, and past those that fail."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from learning.runtime import CORES
from memory_service import comparing, images
from memory_service.bank import Bank
from memory_service.cli.inputs import File, Inputs
from memory_service.cli.journal import Journal, stamp
from memory_service.cli.outputs import Outputs, write_whole
from memory_service.cli.terminal import counted, say, say_json
from memory_service.denoising import IMAGES, cleaned
from memory_service.errors import InvalidInput, about
from memory_service.kinds.kind import read

_ON_THE_SHEET = 12
#: An image of more values keeps every core busy by itself, and much memory, so it goes alone.
_LARGE = 12_000_000


class Done(NamedTuple):
    report: dict[str, Any]
    #: Before and after, for the sheet.
    pair: tuple[Image.Image, Image.Image] | None
    problem: str | None


@dataclass
class Run:
    out: Path
    sigma: float | None
    quality: str
    bank: Bank | None
    mask: Path | None
    reference: Path | None
    sheet: Path | None
    json: bool

    def __post_init__(self) -> None:
        bank, mask = (
            self.bank and (self.bank.uuid, self.bank.revision),
            self.mask and stamp(self.mask),
        )
        options = [version("memory-service"), self.sigma, self.quality, bank, mask]
        self._journal, self._alone = Journal(self.out, options), threading.Lock()

    def over(self, paths: Sequence[Path]) -> int:
        """Returns the number of failures."""
        inputs = Inputs(paths, "image", without=self.out)
        also_read = [*filter(None, [self.mask]), *(file.path for file in self._references)]
        outputs = Outputs(self.out, inputs, also_read)
        if self.sheet and outputs.is_input(self.sheet):
            raise InvalidInput(f"--sheet {self.sheet} is an input; choose another name")
        jobs = [
            (file, path) for file in inputs.files if (path := outputs.claim(file, Path(file.name)))
        ]
        if self.sheet and self.sheet.resolve() in {path.resolve() for _, path in jobs}:
            raise InvalidInput(f"--sheet {self.sheet} is an output; choose another name")
        if self.bank:
            self.bank.learn()
        drawn = {file for file, _ in jobs[:_ON_THE_SHEET] if self.sheet}

        reports, pairs = [], {}
        pool = ThreadPoolExecutor(min(CORES, 4))
        try:
            with _progress() as progress:
                outcomes = pool.map(
                    lambda job: self._attempt(job[0], job[1], job[0] in drawn), jobs
                )
                tracked = progress.track(outcomes, len(jobs), description="Denoising")
                for (file, _), (report, pair, problem) in zip(jobs, tracked, strict=True):
                    if report:
                        reports.append(report)
                        say_json(report) if self.json else say(self._in_words(report))
                    if problem:
                        inputs.fail(problem)
                    if pair:
                        pairs[file.name] = pair
        finally:
            pool.shutdown(cancel_futures=True)
        if self.sheet and pairs:
            write_whole(self.sheet, images.to_png(np.asarray(comparing.sheet(pairs))))
        if not self.json:
            self._sum_up(reports, inputs.failures)
        return inputs.failures

    def _attempt(self, file: File, output: Path, drawn: bool) -> Done:
        report: dict[str, Any] = {}
        pair = problem = None
        try:
            with about(str(file.path)):
                report = {"input": str(file.path), "output": str(output)} | self._denoise(
                    file, output
                )
                if drawn or self.reference:
                    before, after = read(file.path).values, read(output).values
                    pair = comparing.details(before, after) if drawn else None
            if self.reference:
                with about(str(truth := self._reference_of(file))):
                    report |= comparing.scores(before, after, read(truth).values)
        except InvalidInput as error:
            problem = str(error)
        except OSError as error:
            problem = f"{file.path} cannot be written to {output} ({error.strerror}); check --out"
        return Done(report, pair, problem)

    def _denoise(self, file: File, output: Path) -> dict[str, Any]:
        if file.path.exists() and (report := self._journal.report(file.path, output)):
            return report | {"skipped": True}
        source = images.read_bytes(file.path)
        given = IMAGES.read(source)
        with self._alone if given.values.size > _LARGE else nullcontext():
            result = cleaned(given, self.sigma, self.quality, self.bank, self.mask)
            write_whole(output, result.saved_like(source))
        self._journal.add(file.path, output, result.to_json())
        return result.to_json() | {"skipped": False}

    @cached_property
    def _references(self) -> list[File]:
        return Inputs([self.reference], "image").files if self.reference else []

    @cached_property
    def _reference_by_name(self) -> dict[Path, Path]:
        """Under their names, and those without the suffix."""
        named = {Path(file.name): file.path for file in self._references}
        return {name.with_suffix(""): path for name, path in named.items()} | named

    def _reference_of(self, file: File) -> Path:
        name, known = Path(file.name), self._reference_by_name
        if truth := known.get(name) or known.get(name.with_suffix("")):
            return truth
        raise InvalidInput(f"{self.reference} has no {name} to compare with; name them alike")

    def _in_words(self, report: dict[str, Any]) -> str:
        found = []
        if report["id"]:
            found.append(f"recalled {report['id']}")
        elif self.bank and self.bank.kind == "image":
            found.append(f"not recalled from {self.bank.name!r}, so the built-in memory was used")
        if report["sigma"]:
            traits = [words for key, words in _TRAITS.items() if report[key]]
            found.append(", ".join([f"noise of sigma {report['sigma']:.3g}", *traits]))
        if report["refilled"]:
            found.append(f"refilled {100 * report['refilled']:.2g}% of values")
        if not (report["id"] or report["sigma"] or report["refilled"]):
            found.append("unchanged" if self.sigma is not None else "no noise found, so unchanged")
        if "psnr" in report:
            found.append(comparing.in_words([report]))
        return f"{report['input']}: {'; '.join(found)}{' (done before)' * report['skipped']}"

    def _sum_up(self, reports: list[dict[str, Any]], failures: int) -> None:
        skipped = sum(report["skipped"] for report in reports)
        notes = [f", {skipped:,} of them from before"] * bool(skipped)
        notes += [f"; {counted(failures, 'error')}"] * bool(failures)
        say(f"{counted(len(reports), 'image')} in {self.out}{''.join(notes)}.")
        if len(scored := [report for report in reports if "psnr" in report]) > 1:
            say(f"Mean: {comparing.in_words(scored)}")


_TRAITS = {"correlated": "correlated", "by_brightness": "varying with brightness"}


def _progress() -> Progress:
    """A bar with the time left, on a terminal only."""
    console = Console(markup=False, highlight=False, soft_wrap=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(
        *columns,
        console=console if console.is_terminal else Console(stderr=True),
        transient=True,
        redirect_stdout=console.is_terminal,
        disable=not (console.is_terminal or Console(stderr=True).is_terminal),
    )
