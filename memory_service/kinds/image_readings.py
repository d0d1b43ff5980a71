"""Other readings of an image cue: without its black and white, without its border, or turned."""

from collections.abc import Callable
from functools import partial

import numpy as np

from memory_service import pixels
from memory_service.kinds.kind import Reading

#: Brings (H, W, C) values, and which are known, to the working shape.
Conform = Callable[[np.ndarray, np.ndarray | None], Reading]

#: How near black, white or a border's colour stays through JPEG.
_BLANK, _FLAT = 0.02, 0.04


def without_extremes(
    unit: np.ndarray, known: np.ndarray | None, plain: Reading, conform: Conform
) -> list[Reading]:
    """Black and white may be dead pixels or paint. Found before stretching would blur them."""
    rest = (unit > 0) & (unit < 1)
    if unit.size != plain.values.size:  # a file of its own size, so perhaps a JPEG
        colours = unit[..., :3].transpose(2, 0, 1)
        rest &= ((colours.max(axis=0) >= _BLANK) & (colours.min(axis=0) <= 1 - _BLANK))[..., None]
    if unit.shape[2] in (2, 4):  # alpha is mostly full
        rest[..., -1] = rest[..., :-1].any(axis=2)
    rest = rest if known is None else rest & known
    kept = np.count_nonzero(rest) / (rest.size if known is None else np.count_nonzero(known))
    if not 0.15 <= kept < 0.98:
        return []
    return [conform(unit, rest)._replace(altered=True, undo=partial(_with_extremes, plain))]


def _with_extremes(plain: Reading, trust: np.ndarray, state: np.ndarray) -> np.ndarray:
    """Those that the pattern has too are no damage."""
    agreeing = np.abs(state.ravel() - plain.values) < _BLANK
    return np.maximum(trust, (agreeing & (plain.known is None or plain.known)).reshape(trust.shape))


def without_border(unit: np.ndarray, known: np.ndarray | None, conform: Conform) -> list[Reading]:
    height, width = unit.shape[:2]
    rows, columns = unit[:, :: 1 + width // 128], unit[:: 1 + height // 128].transpose(1, 0, 2)
    top, bottom, left, right = map(_margin, (rows, rows[::-1], columns, columns[::-1]))
    inside = np.s_[top : height - bottom, left : width - right]
    kept = (height - top - bottom) * (width - left - right) / (height * width)
    if kept > 0.97 or (known is not None and not known[inside].any()):
        return []
    reading = conform(unit[inside], None if known is None else known[inside])
    margins = np.array([[top, bottom], [left, right]]) / [[height], [width]]
    return [reading._replace(altered=True, undo=partial(_with_border, margins))]


def _margin(lines: np.ndarray) -> int:
    """How many of the first lines are of one colour, but for a caption's letters."""
    lines = lines[: int(0.4 * len(lines)) + 1]
    flat = (np.abs(lines - np.median(lines[0], axis=0)) < _FLAT).all(axis=2).mean(axis=1)
    plain = np.flatnonzero(np.logical_and.accumulate(flat > 0.3) & (flat > 0.9))
    return int(plain[-1] + 1) if len(plain) and flat[0] > 0.9 else 0


def _with_border(margins: np.ndarray, trust: np.ndarray, state: np.ndarray) -> np.ndarray:
    lines = (margins * np.array(trust.shape[:2])[:, None]).astype(int)
    inner = pixels.stretched(trust, *(trust.shape[:2] - lines.sum(axis=1)).tolist())
    return np.pad(inner, [*lines, (0, 0)])


def turned(plain: Reading, shape: tuple[int, ...], conform: Conform) -> list[Reading]:
    """The seven other ways in which a picture can lie."""
    unit = plain.values.reshape(shape)
    known = None if plain.known is None else plain.known.reshape(shape)
    ways = [(turns, mirrored) for turns in range(4) for mirrored in (False, True)][1:]
    return [
        conform(_turn(unit, *way), None if known is None else _turn(known, *way))._replace(
            altered=True, undo=partial(_turned_back, *way)
        )
        for way in ways
    ]


def _turn(picture: np.ndarray, turns: int, mirrored: bool) -> np.ndarray:
    return np.rot90(picture[:, ::-1] if mirrored else picture, turns)


def _turned_back(turns: int, mirrored: bool, trust: np.ndarray, state: np.ndarray) -> np.ndarray:
    back = np.rot90(trust, -turns)
    return pixels.stretched(back[:, ::-1] if mirrored else back, *trust.shape[:2])
