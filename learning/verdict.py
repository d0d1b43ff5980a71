"""Whether a cue is a damaged copy of a pattern, or only nearest to it.

A network settles somewhere for any cue, so settling proves nothing. A damaged copy lies at the
pattern's end of the line to every rival, and what is left after subtracting the pattern looks
like noise. Each check gives a *strain*: its statistic over its limit, so that 1 is the verge.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

Status = Literal["recalled", "ambiguous", "unknown"]

#: Nats by which a pattern must lead a rival: odds of about 1,000 to 1.
_LEAD = 7.0
#: The share of the way to a rival that damage may carry a cue, beyond what noise explains.
_DRIFT = 0.3
#: The chance that a stranger falls as near to a pattern as a recalled cue must.
_CHANCE = 0.005
#: Differences below this are float32 rounding.
_ROUNDING = 1e-7


@dataclass(frozen=True)
class Verdict:
    status: Status
    confidence: float


@dataclass(frozen=True)
class Layout:
    """What the values of a pattern mean."""

    #: (height, width, channels) of a picture, or (length,) of a vector.
    shape: tuple[int, ...]
    #: For vectors, rows that stand for no pattern in particular, such as the origin.
    backgrounds: np.ndarray | None = None

    @property
    def channels(self) -> int:
        return self.shape[2] if len(self.shape) == 3 else 1


class _Lines(NamedTuple):
    """Where a cue lies on the lines from a pattern to some rivals."""

    #: 0 at the pattern and 1 at the rival.
    drift: np.ndarray
    #: The standard error of the drift.
    error: np.ndarray
    #: The log likelihood ratio of the pattern over the rival, with the noise level unknown.
    lead: np.ndarray


def judge(cue: np.ndarray, known: np.ndarray, shortlist: np.ndarray, layout: Layout) -> Verdict:
    """Judge `shortlist[0]` as the source of the cue. All are flat values on the 0 to 1 scale."""
    pattern, count = shortlist[0], int(np.count_nonzero(known))
    residual = (np.clip(cue, -2, 3) - pattern) * known
    towards = (shortlist[1:] - pattern) * known
    rivals = _lines(residual, towards, count)
    drift = np.abs(rivals.drift)

    # Among patterns that vary in few ways, a stranger often falls near one of them.
    near_enough = 0.5 * _CHANCE ** (1 / _dimension(towards, count))
    if layout.backgrounds is None:
        pictures = (array.reshape(layout.shape) for array in (pattern, residual, known))
        foreign, only_noise = _picture_strain(*pictures)
        allowed = _DRIFT + rivals.error if only_noise else min(near_enough, _DRIFT / 2)
    else:
        backgrounds = _lines(residual, (layout.backgrounds - pattern) * known, count)
        foreign = _vector_strain(residual, rivals, backgrounds, count)
        allowed = min(near_enough, _DRIFT)
    foreign = max(foreign, np.max(drift / (_DRIFT + 2 * rivals.error), initial=0))
    torn = np.max(drift / allowed, initial=0)

    status: Status = "recalled"
    if foreign > 1:
        status = "unknown"
    elif torn > 1 or np.any(rivals.lead < _LEAD):
        status = "ambiguous"
    share = 1 / (1 + np.exp(-rivals.lead).sum())
    return Verdict(status, float(share / (1 + (min(max(foreign, torn), 100) / 1.2) ** 8)))


def _lines(residual: np.ndarray, towards: np.ndarray, count: int) -> _Lines:
    squares, residual_squares = towards**2, residual**2
    length = squares.sum(axis=1).astype(np.float64) + _ROUNDING**2
    drift = towards @ residual / length
    # Damage counts in full where it sits on the very values that tell the two apart.
    noise = np.maximum(squares @ residual_squares / length, residual_squares.sum() / count)
    variance = (noise + _ROUNDING**2) / length
    lead = count / 2 * np.log1p(np.maximum(1 - 2 * drift, 0) / (variance * count))
    return _Lines(drift, np.sqrt(variance), np.where(squares.any(axis=1), lead, 0))


def _dimension(towards: np.ndarray, count: int) -> float:
    """In how many ways the shortlist varies: its participation ratio, corrected for its size."""
    rivals = len(towards)
    gram = np.zeros((rivals + 1,) * 2)
    gram[1:, 1:] = towards @ towards.T
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    if rivals < 2 or np.trace(gram) <= 0:
        return count
    return 1 / max(np.sum(gram**2) / np.trace(gram) ** 2 - 1 / rivals, 1 / count)


def _vector_strain(residual: np.ndarray, rivals: _Lines, backgrounds: _Lines, count: int) -> float:
    """Noise leaves a vector at its full length; a mere relative falls back towards the rest."""
    if np.abs(residual).max() <= 4 * _ROUNDING:
        return 0
    best_lead = max(backgrounds.lead.max(), rivals.lead.max(initial=0), 1e-9)
    # A relative at this distance would drift by `relative`. Where that stands out from the noise,
    # draw the line between the two.
    error = backgrounds.error
    relative = count * error**2 / 2
    allowed = np.where(relative > 2.5 * error, (relative / 2).clip(2 * error, 3 * error), 3 * error)
    return max(np.max(backgrounds.drift / (allowed + 0.005)), _LEAD / best_lead)


def _picture_strain(
    pattern: np.ndarray, residual: np.ndarray, known: np.ndarray
) -> tuple[float, bool]:
    """A copy shows the pattern's detail, no shapes of its own, and about its brightness.

    Also returns whether nothing but noise and exposure sets the cue apart.
    """
    count = np.count_nonzero(known)
    centred = (pattern - np.vdot(pattern, known) / count) * known
    contrast = np.vdot(centred, centred) / count
    offset = residual.sum() / count
    gain = np.clip(np.vdot(residual, centred) / (count * contrast + _ROUNDING), -0.5, 0.5)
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
    return strain, shapes <= by_chance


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
