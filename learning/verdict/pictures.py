"""What a damaged copy of a picture looks like."""

import numpy as np

from learning.verdict.lines import ROUNDING

#: Values within this of each other are one plain colour.
_PLAIN = 0.02


def picture_strain(
    pattern: np.ndarray, residual: np.ndarray, known: np.ndarray
) -> tuple[float, bool]:
    """The strain, and whether nothing but noise and exposure sets the cue apart.

    A plain border is no evidence of identity, so what it surrounds must pass on its own too.
    """
    strain, only_noise = _strain(pattern, residual, known)
    border = pattern[0, 0]
    if np.abs(pattern[[0, 0, -1, -1], [0, -1, 0, -1]] - border).max() > _PLAIN:
        return strain, only_noise
    rows, columns = np.nonzero((np.abs(pattern - border) > _PLAIN).any(axis=2))
    if not len(rows):
        return strain, only_noise
    inside = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    if not known[inside].any():
        return np.inf, only_noise
    return max(strain, _strain(pattern[inside], residual[inside], known[inside])[0]), only_noise


def _strain(pattern: np.ndarray, residual: np.ndarray, known: np.ndarray) -> tuple[float, bool]:
    """A copy shows the pattern's detail, no shapes of its own, and about its brightness."""
    count = np.count_nonzero(known)
    centred = (pattern - np.vdot(pattern, known) / count) * known
    contrast = np.vdot(centred, centred) / count
    offset = residual.sum() / count
    gain = np.clip(np.vdot(residual, centred) / (count * contrast + ROUNDING), -0.5, 0.5)
    rest = (residual - offset - gain * centred) * known

    # Neighbouring values share shapes but not noise, so their product measures shapes alone.
    pairs = max(_neighbour_sum(known.astype(np.float32)), 1)
    shapes = _neighbour_sum(rest) / pairs
    noise = max(np.vdot(rest, rest) / count - max(shapes, 0), 0)
    by_chance = 4 * noise / pairs**0.5 + 1e-5
    allowed_shapes = 0.08 * contrast * (1 + gain) ** 2 + by_chance

    # Noise that is clipped at black or white moves the mean.
    room = np.minimum(pattern, 1 - pattern)
    clipping = np.vdot(np.maximum(2 * noise**0.5 - room, 0), known) / count / 2
    allowed_offset = contrast**0.5 + clipping + 3 * (noise / count) ** 0.5 + 0.01

    lost, error = _lost_detail(pattern, residual, known, np.vdot(residual, residual) / count)
    strain = max(shapes / allowed_shapes, abs(offset) / allowed_offset, lost / (0.5 + error))
    static = noise**0.5 / (0.2 + 10 * contrast**0.5)  # pure static is no copy of a flat grey
    return max(strain, static), shapes <= by_chance


def _neighbour_sum(picture: np.ndarray) -> float:
    down = np.vdot(picture[1:], picture[:-1])
    return float(down + np.einsum("ijc,ijc->", picture[:, 1:], picture[:, :-1]))


def _lost_detail(
    pattern: np.ndarray, residual: np.ndarray, known: np.ndarray, power: float
) -> tuple[float, float]:
    """The share of the pattern's local differences that the cue lacks, and its standard error."""
    step = max(2, min(pattern.shape[:2]) // 32)
    lost = total = weight = 0.0
    for later, earlier in (np.s_[step:], np.s_[:-step]), (np.s_[:, step:], np.s_[:, :-step]):
        detail = (pattern[later] - pattern[earlier]) * (known[later] & known[earlier])
        vote = np.clip(detail, -0.05, 0.05)  # so that a few strong edges, as of a frame, do not win
        lost -= np.vdot(vote, residual[later] - residual[earlier])
        total += np.vdot(vote, detail)
        weight += np.vdot(vote, vote)
    return (lost / total, (3 * power * weight) ** 0.5 / total) if total else (0, 0)
