"""What a damaged copy of a vector looks like."""

from typing import NamedTuple

import numpy as np

from learning.verdict.lines import LEAD, ROUNDING, Lines, lines

#: With fewer rivals than this, their lines say too little of how patterns differ.
_FEW = 7


class Columns(NamedTuple):
    """How a vector's own values follow from those on the 0 to 1 scale: low + value * span."""

    low: np.ndarray
    span: np.ndarray


def vector_strain(
    pattern: np.ndarray,
    residual: np.ndarray,
    known: np.ndarray,
    towards: np.ndarray,
    rivals: Lines,
    columns: Columns,
) -> float:
    if np.abs(residual).max() <= 4 * ROUNDING:
        return 0
    gaps = np.abs(towards).sum(axis=1)
    if gaps.any():
        nearness = _nearness(residual[known], np.median(gaps[gaps > 0]), len(gaps) < _FEW)
    else:
        # No other pattern gives a scale, so take how the pattern's own values differ.
        span = columns.span[known] / columns.span.max()
        values = columns.low[known] / columns.span.max() + pattern[known] * span
        spread = 2**0.5 * np.abs(values - np.median(values)).sum()
        nearness = max(
            _nearness(residual[known] * span, spread, True),
            np.median(np.abs(residual[known])) / 0.25,
        )
    return max(nearness, _shrinkage(pattern, residual, known, rivals, columns))


def _nearness(residual: np.ndarray, gap: float, few: bool) -> float:
    """A copy lies well within the gap between patterns, unless its damage is plainly noise.

    Noise is spread over many values, and neighbours do not share it. A difference in a few values,
    or a smooth one, is how strangers differ too.
    """
    residual = residual.astype(np.float64)
    size, power = np.abs(residual).sum(), residual @ residual + 1e-300
    smooth = max(residual[1:] @ residual[:-1] / power - len(residual) ** -0.5, 0)
    independent = max(size**2 / power * ((1 - smooth) / (1 + smooth)) ** 1.5, 0.1)
    allowed = max(0.001 ** (1 / independent), 0.1) * (1 + (independent / 60) ** 2)
    return size / (min(allowed, 0.5 if few else np.inf) * gap + 1e-300)


def _shrinkage(
    pattern: np.ndarray, residual: np.ndarray, known: np.ndarray, rivals: Lines, columns: Columns
) -> float:
    """Noise leaves a vector at its full length; a mere relative falls back towards the rest."""
    count = int(np.count_nonzero(known))
    with np.errstate(over="ignore"):
        origin = (-columns.low / columns.span).clip(-2, 3).astype(np.float32)
    backgrounds = lines(residual, np.stack([0.5 - pattern, origin - pattern]) * known, count)
    best_lead = max(backgrounds.lead.max(), rivals.lead.max(initial=0), 1e-9)
    # A relative at this distance would drift by `relative`. Where that stands out from the noise,
    # draw the line between the two.
    error = backgrounds.error
    relative = count * error**2 / 2
    allowed = np.where(relative > 2.5 * error, (relative / 2).clip(2 * error, 3 * error), 3 * error)
    return max(np.max(backgrounds.drift / (allowed + 0.005)), LEAD / best_lead)
