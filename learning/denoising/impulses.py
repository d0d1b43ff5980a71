"""Finding values that say nothing about the picture: salt and pepper, and dead or hot pixels."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from learning.runtime import kernel

#: Below this share of values, black or white dots may be print, and are judged one by one.
_LEAST_RATE = 0.002


class Strewn(NamedTuple):
    """Black or white values that have replaced others at random."""

    end: np.float32
    other: np.float32
    rate: float
    #: Whether the picture has fine detail of that value too, as print does.
    in_print: bool = False

    def judged(self, crops: np.ndarray) -> Strewn:
        """It is in print if more would be erased from the other colour than have been strewn."""
        erased = [self.found(crop)[self._neighbours(crop, 5) < 12] for crop in crops]
        share = sum(map(np.sum, erased)) / max(sum(map(len, erased)), 1)
        return self._replace(in_print=share > 1.15 * self.rate + 0.002)

    def _neighbours(self, image: np.ndarray, side: int) -> np.ndarray:
        """How many around each value are nearer this end than the other."""
        near = abs(image - self.end) < abs(image - self.other)
        return _count(near, side) - near

    def found(self, image: np.ndarray) -> np.ndarray:
        from scipy.special import bdtrc  # slow to import

        extreme = image == self.end
        if self.in_print:
            return extreme & (self._neighbours(image, 3) <= 1)
        # Where more lie together than chance explains, the picture itself is black or white.
        crowd = np.argmax(bdtrc(np.arange(25), 24, self.rate) < 1e-5) + 1
        return extreme & ((_count(extreme, 5) <= crowd) | (_count(extreme, 3) <= 1 + 8 * self.rate))


class Impulses(NamedTuple):
    """How the impulses look in an image of values from 0 to `top`."""

    strewn: list[Strewn]
    top: np.float32
    #: The least by which a dead or hot pixel stands out.
    contrast: np.float32

    @classmethod
    def measured(cls, crops: np.ndarray, top: float) -> Impulses:
        ends = np.array([[0, top], [top, 0]], np.float32)
        rates = [_rate(crops, end, other) for end, other in ends]
        strewn = []
        for (end, other), rate in zip(ends, rates, strict=True):
            # Salt cannot be seen to stand alone in a bright picture, but its pepper can.
            rate = rate or min(max(rates), float(np.mean(crops == end)))
            if rate > _LEAST_RATE:
                strewn.append(Strewn(end, other, rate).judged(crops))
        dark, light = np.quantile(crops[:, ::3, ::3], [0.002, 0.998])
        return cls(strewn, np.float32(top), np.float32((light - dark) / 10))

    def found(self, image: np.ndarray) -> np.ndarray:
        wrong = _lone(image, self.top, self.contrast)
        for kind in self.strewn:
            wrong |= kind.found(image)
        return wrong


def _count(mask: np.ndarray, side: int) -> np.ndarray:
    """How many are true in the square around each value."""
    height, width, _ = mask.shape
    padded = np.pad(mask.view(np.uint8), [(side // 2,) * 2] * 2 + [(0, 0)], "reflect")
    rows = reduce(np.add, (padded[n : n + height] for n in range(side)))
    return reduce(np.add, (rows[:, n : n + width] for n in range(side)))


def _rate(crops: np.ndarray, end: np.float32, other: np.float32) -> float:
    """How often a value is `end` though all around it are far from that. Lines never are."""
    if np.mean(crops == end) < _LEAST_RATE:
        return 0
    distance = (crops - end) / (other - end)
    alone = np.stack([_count(close, 3) == close for close in distance < 0.35])
    exact = alone & (distance == 0)
    hits, places = np.count_nonzero(exact), np.count_nonzero(alone)
    # Strong noise reaches the end too, but comes near it as often.
    near = np.count_nonzero(alone & (distance < 0.15)) - hits
    if hits < 3 * near + 8 or places < crops.size / 100:
        return 0
    rate = float(hits / places)
    return rate if all(_is_random(exact, alone, rate, axis) for axis in (1, 2)) else 0


def _is_random(hits: np.ndarray, places: np.ndarray, rate: float, axis: int) -> bool:
    """Whether hits fall on rows or columns as by chance. Full stops and plotted points do not."""
    lines = [mask.sum(axis=axis).reshape(-1, mask.shape[3]) for mask in (hits, places)]
    for width in 1, 12:
        found, tries = (np.add.reduceat(own, np.arange(0, len(own), width)) for own in lines)
        misses = (found - rate * tries)[tries > 0] ** 2 / (rate * tries[tries > 0])
        if misses.mean() > 1.3 + 6 / np.sqrt(len(found)):
            return False
    return True


@kernel
def _lone(image: np.ndarray, top: np.float32, contrast: np.float32) -> np.ndarray:
    """Values far outside those around them. A dot on blank paper or beside a letter is spared."""
    height, width, channels = image.shape
    wrong = np.zeros(image.shape, np.bool_)
    rows, run = image.reshape(height, -1), (width - 2) * channels
    leads = np.empty(max(run, 0), np.float32)
    for y in range(1, height - 1):
        a, b, c = rows[y - 1], rows[y], rows[y + 1]
        for i in range(np.uint64(len(leads))):
            j, k = i + np.uint64(channels), i + np.uint64(2 * channels)
            least = min(a[i], a[j], a[k], b[i], b[k], c[i], c[j], c[k])
            most = max(a[i], a[j], a[k], b[i], b[k], c[i], c[j], c[k])
            doubt = (most - least) * np.float32(2 if 0 < b[j] < top else 1)
            leads[i] = (max(b[j] - most, least - b[j]) - doubt) * (most > least)
        for i in range(len(leads)):
            if leads[i] > contrast:
                x, channel = 1 + i // channels, i % channels
                around = image[max(0, y - 7) : y + 8, max(0, x - 7) : x + 8, channel]
                value, usual, alike = image[y, x, channel], image[y, x - 1, channel], 0
                for other in around.flat:
                    alike += (other - usual) / (value - usual) > 0.4
                wrong[y, x, channel] = alike <= 2
    return wrong
