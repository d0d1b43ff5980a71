"""Files of vectors: npy arrays, and CSV or TSV tables."""

import csv
import io
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memory_service import arrays, images
from memory_service.errors import Unusable

TEXT_SUFFIXES = ".csv", ".tsv"
_ID_HEADINGS = "id", "name"
_MISSING = "", "na", "n/a", "#n/a", "null"


class Table(NamedTuple):
    #: (length,) for an npy file of one vector, else (rows, length). Empty cells are NaN.
    values: np.ndarray
    ids: list[str] | None = None
    columns: list[str] | None = None
    delimiter: str = ","
    decimal_commas: bool = False
    id_heading: str = "id"
    #: Last columns that were left out for being empty.
    blanks: int = 0


def read_table(path: Path) -> Table:
    data = images.read_bytes(path)
    if data.startswith(arrays.NPY_MAGIC):
        values = arrays.from_npy(data)
        if values.ndim not in (1, 2):
            raise Unusable(f"has shape {values.shape}; give one vector, or one to a row")
        return Table(values)
    try:
        return _parsed(data.decode("utf-8-sig"))
    except UnicodeDecodeError, csv.Error:
        raise Unusable("is not a table of vectors; give an npy file, or CSV in UTF-8") from None


def table_bytes(table: Table, suffix: str) -> bytes:
    """A file that `read_table` reads back to the same numbers."""
    if suffix.lower() == ".npy":
        return arrays.to_npy(table.values)
    delimiter = "\t" if suffix.lower() == ".tsv" else table.delimiter
    point = "," if table.decimal_commas and delimiter == ";" else "."
    rows = [
        ["" if math.isnan(x) else repr(x).removesuffix(".0").replace(".", point) for x in row]
        for row in np.atleast_2d(table.values).tolist()
    ]
    header = [_as_text(name) for name in table.columns or []]
    if table.ids:
        rows = [[_as_text(id), *row] for id, row in zip(table.ids, rows, strict=True)]
        header = header and [_as_text(table.id_heading), *header]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *rows] if header else rows)
    # Spreadsheets take a file for UTF-8 only if it starts with the mark.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _as_text(cell: str) -> str:
    """A spreadsheet would run what starts like a formula."""
    is_formula = cell.startswith(("=", "+", "-", "@")) and _number(cell, False) is None
    return f"'{cell}" if is_formula else cell


def _parsed(text: str) -> Table:
    delimiter, rows, blanks = _cells(text)
    # A spreadsheet that separates cells by semicolons writes decimal commas.
    commas = delimiter == ";" and any("," in cell for row in rows.values() for cell in row)

    def is_text(cell: str) -> bool:
        return _number(cell, commas) is None and _number(cell, False) is None

    top = next(iter(rows))
    header = rows.pop(top) if _is_header(top, rows, is_text) else None
    if not rows:
        raise Unusable("has a header but no rows of numbers; give one vector to a row")
    headings = [heading.lower() for heading in header or []]
    place = next((headings.index(name) for name in _ID_HEADINGS if name in headings), None)
    if place is None and (headings[:1] == [""] or all(is_text(row[0]) for row in rows.values())):
        place = 0
    ids = None if place is None else [row.pop(place) for row in rows.values()]
    id_heading = header.pop(place) if header and place is not None else "id"

    values = []
    for line, row in rows.items():
        values.append(numbers := [_number(cell, commas) for cell in row])
        if None in numbers:
            raise Unusable(
                f"has {row[numbers.index(None)]!r:.40} on line {line}; under one header line, "
                "give plain numbers, and text only in a column named id"
            )
    commas = delimiter == ";" and not any("." in cell for row in rows.values() for cell in row)
    return Table(np.array(values, np.float64), ids, header, delimiter, commas, id_heading, blanks)


def _cells(text: str) -> tuple[str, dict[int, list[str]], int]:
    """The delimiter, the rows that are not blank by line, and how many last columns were blank."""
    first_line = text.lstrip().partition("\n")[0]
    delimiter = next((mark for mark in "\t;" if mark in first_line), ",")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = {}
    for row in reader:
        if "".join(row).strip():
            rows[reader.line_num] = [cell.strip() for cell in row]
    if not rows:
        raise Unusable("is empty; give one vector to a row")
    top, first = next(iter(rows.items()))
    for line, row in rows.items():
        if len(row) != len(first):
            raise Unusable(
                f"has {len(row)} cells on line {line}, but {len(first)} on line {top}; "
                "give rows of one length, with at most a header above them"
            )
    width = len(first)
    while not any(row[-1] for row in rows.values()):
        for row in rows.values():
            row.pop()
    return delimiter, rows, width - len(first)


def _is_header(top: int, rows: dict[int, list[str]], is_text: Callable[[str], bool]) -> bool:
    """Columns may be named by numbers, such as wavelengths, if one is named as the ids."""
    first = rows[top]
    counting = [str(n) for n in range(len(first))]  # how pandas names them
    if {cell.lower() for cell in first} & {*_ID_HEADINGS} or first == ["", *counting[:-1]]:
        return True
    if first == counting and len(first) > 2 and len(rows) > 1:
        if not all(cell.lstrip("-").isdigit() for row in rows.values() for cell in row):
            return True
        raise Unusable(
            f"has 0, 1, 2 and so on along line {top}, which may be a header or a vector; "
            "put a header of names at the top"
        )
    texts = [is_text(cell) for cell in first[1:] or first if cell]
    if any(texts) and not all(texts) and not is_text(first[0]) and first[0]:
        raise Unusable(
            f"has both numbers and text on line {top}; give only numbers, or a header of names"
        )
    return any(texts)


def _number(cell: str, decimal_commas: bool) -> float | None:
    if cell.lower() in _MISSING:
        return math.nan
    if "_" in cell or (decimal_commas and "." in cell):  # float() would misread these
        return None
    try:
        return float((cell.replace(",", ".") if decimal_commas else cell).replace("\u2212", "-"))
    except ValueError:
        return None
