"""The geometry of a cue among its nearest patterns."""

from typing import NamedTuple

import numpy as np

#: Nats by which a pattern must lead a rival: odds of about 1,000 to 1.
LEAD = 7.0
#: Differences below this are float32 rounding.
ROUNDING = 1e-7


class Lines(NamedTuple):
    """Where a cue lies on the lines from a pattern to some rivals."""

    #: 0 at the pattern and 1 at the rival.
    drift: np.ndarray
    #: The standard error of the drift.
    error: np.ndarray
    #: The log likelihood ratio of the pattern over the rival, with the noise level unknown.
    lead: np.ndarray


def lines(residual: np.ndarray, towards: np.ndarray, count: int) -> Lines:
    squares, residual_squares = towards**2, residual**2
    length = squares.sum(axis=1).astype(np.float64) + ROUNDING**2
    drift = towards @ residual / length
    # Damage counts in full where it sits on the very values that tell the two apart.
    noise = np.maximum(squares @ residual_squares / length, residual_squares.sum() / count)
    variance = (noise + ROUNDING**2) / length
    lead = count / 2 * np.log1p(np.maximum(1 - 2 * drift, 0) / (variance * count))
    return Lines(drift, np.sqrt(variance), np.where(squares.any(axis=1), lead, 0))


def dimension(towards: np.ndarray, count: int) -> float:
    """In how many ways the shortlist varies: its participation ratio, corrected for its size."""
    rivals = len(towards)
    gram = np.zeros((rivals + 1,) * 2)
    gram[1:, 1:] = towards @ towards.T
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    if rivals < 2 or np.trace(gram) <= 0:
        return count
    return 1 / max(np.sum(gram**2) / np.trace(gram) ** 2 - 1 / rivals, 1 / count)
