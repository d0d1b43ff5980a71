"""More signs, for pictures: whether the cue shows the view's own detail, and where.

Unrelated pictures may share their broad shapes, but not their fine detail. Detail is the mixed
second difference, which is zero along straight edges, so that frames and mounts have none.
"""

import numpy as np

from learning.recall import sketches
from learning.recall.arithmetic import F
from learning.runtime import kernel

_SCALES, _AT_A_SCALE, _PLACES = 3, 11, 13


def picture_signs(
    values: np.ndarray, view: np.ndarray, known: np.ndarray, trust: np.ndarray, step: float
) -> np.ndarray:
    """All are (cues, H, W, C)."""
    count, height, width, channels = values.shape
    signs = np.zeros((count, _SCALES * _AT_A_SCALE + _PLACES))
    lines = [x.reshape(count, height, -1) for x in (values, view, known, trust)]
    _places(*lines, channels, step, signs)
    _worst_patches(*lines, channels, step, signs[:, _PLACES - 4 :])
    for scale in range(_SCALES):
        if scale:
            factor = max(2, min(height, width) / 24) if scale == 1 else 2
            height, width = max(int(height / factor), 1), max(int(width / factor), 1)
            values, view, trust, known = _shrunk((values, view, trust), known, height, width)
        flat = (x.reshape(count, -1) for x in (values, view, known, trust))
        _details(*flat, width, channels, step, _PLACES + scale * _AT_A_SCALE, signs)
    return signs


def _shrunk(
    pictures: tuple[np.ndarray, ...], known: np.ndarray, height: int, width: int
) -> list[np.ndarray]:
    pooled = [sketches.pooled(x, known, sketches.WHOLE, height, width) for x in pictures]
    return [*(means for means, _ in pooled), np.minimum(pooled[0][1] * F(4), F(1))]


@kernel
def _details(
    cues: np.ndarray,
    views: np.ndarray,
    known: np.ndarray,
    trusts: np.ndarray,
    width: int,
    channels: int,
    step: float,
    first: int,
    signs: np.ndarray,
) -> None:
    line = width * channels
    count = cues.shape[1] - line - channels
    if count <= 0:
        return
    work = np.empty((6, count), F)
    mixed, own, weights, trusted = work[0], work[1], work[2], work[3]
    slopes, own_slopes = work[4], work[5]
    for cue in range(len(cues)):
        c, v, k, t = cues[cue], views[cue], known[cue], trusts[cue]
        right, below, corner = np.uintp(channels), np.uintp(line), np.uintp(line + channels)
        for i in range(np.uintp(count)):
            weights[i] = k[i] * k[i + right] * k[i + below] * k[i + corner]
        for end in range(line - channels, count, line):
            for i in range(end, end + channels):
                weights[i] = 0
        for i in range(np.uintp(count)):
            trusted[i] = weights[i] * min(t[i], t[i + right], t[i + below], t[i + corner])
        for i in range(np.uintp(count)):
            mixed[i] = c[i] - c[i + right] - c[i + below] + c[i + corner]
            slopes[i] = c[i + corner] - c[i]
        for i in range(np.uintp(count)):
            own[i] = v[i] - v[i + right] - v[i + below] + v[i + corner]
            own_slopes[i] = v[i + corner] - v[i]

        total = mean = own_mean = rough = error = runs = cc = vv = cv = F(1e-12)
        for i in range(np.uintp(count)):
            w, e = trusted[i], c[i] - v[i]
            total += w
            mean += w * abs(mixed[i])
            own_mean += w * abs(own[i])
            rough += w * (mixed[i] - own[i]) ** 2
            error += w * e * e
            runs += w * e * (c[i + right] - v[i + right] + c[i + below] - v[i + below])
            cc += w * slopes[i] ** 2
            vv += w * own_slopes[i] ** 2
            cv += w * slopes[i] * own_slopes[i]

        # Each detail counts about the same, however strong, so that a few edges do not decide.
        knee, own_knee = mean / total + F(0.3 * step), own_mean / total + F(0.3 * step)
        aa = bb = ab = ab2 = shown = held = confirmed = F(1e-6)
        for i in range(count):
            a, b = mixed[i] / (abs(mixed[i]) + knee), own[i] / (abs(own[i]) + own_knee)
            aa += trusted[i] * a * a
            bb += trusted[i] * b * b
            ab += trusted[i] * a * b
            ab2 += weights[i] * (a * b) ** 2
            shown += weights[i] * a * a
            held += weights[i] * b * b
            confirmed += weights[i] * a * b

        sign = signs[cue, first:]
        sign[0], sign[1] = 3 * ab / np.sqrt(aa * bb), confirmed / np.sqrt(ab2 + 0.1)
        sign[2], sign[3], sign[4] = 3 * confirmed / np.sqrt(shown * held), 2 * bb / held, aa / shown
        sign[5], sign[6] = 3 * (1 - cv / vv), np.log(max(1 - cv / np.sqrt(cc * vv), 1e-3))
        sign[7], sign[8] = 2 * runs / error, runs / error * np.sqrt(total) / 4
        sign[9], sign[10] = np.log(rough / vv), np.log(bb + 0.1)


@kernel
def _places(
    cues: np.ndarray,
    views: np.ndarray,
    known: np.ndarray,
    trusts: np.ndarray,
    channels: int,
    step: float,
    signs: np.ndarray,
) -> None:
    """Whether what is trusted is a plain surround, and what is not lies together in the middle."""
    _, height, line = cues.shape
    for cue in range(len(cues)):
        total = trusted = middle = trusted_middle = together = F(1e-6)
        plain = trusted_plain = distrusted_own = colour = F(0)
        for y in range(height - 1):
            c, v, k, t = cues[cue, y], views[cue, y], known[cue, y], trusts[cue, y]
            c2, v2, t2 = cues[cue, y + 1], views[cue, y + 1], trusts[cue, y + 1]
            low, high = (line // 4, line - line // 4) if height <= 4 * y < 3 * height else (0, 0)
            for i in range(line - channels):
                j, inner = np.uintp(i + channels), F((low <= i) & (i < high))
                flat = F(min(abs(v[i] - v[j]), abs(v[i] - v2[i])) < F(0.5 * step))
                total += k[i]
                trusted += t[i]
                middle += k[i] * inner
                trusted_middle += t[i] * inner
                together += t[i] * t2[j]
                plain += k[i] * flat
                trusted_plain += t[i] * flat
                distrusted_own += (k[i] - t[i]) * F((c[i] == c[j]) & (c[i] == c2[i]))
                colour += k[i] * F(v[i] == v[i + 1])
        sign, share, rest = signs[cue], trusted / total, total - trusted + 0.01 * total
        sign[0] = trusted_middle / middle
        sign[1] = (trusted - trusted_middle) / (total - middle + 1)
        sign[2], sign[3] = trusted_plain / trusted, (plain - trusted_plain) / rest
        sign[4] = distrusted_own / rest
        sign[5] = (together / total - share**2) / (share * (1 - share) + 0.01)
        sign[6], sign[7], sign[8] = middle / total, colour / total, channels > 1


@kernel
def _worst_patches(
    cues: np.ndarray,
    views: np.ndarray,
    known: np.ndarray,
    trusts: np.ndarray,
    channels: int,
    step: float,
    signs: np.ndarray,
) -> None:
    """For small patches and large: how far the worst exceeds the noise, and the usual one does.

    A stranger in a stored frame, or on a stored form, differs in one place only.
    """
    _, height, line = cues.shape
    squares, counts = np.empty(line, F), np.empty(line, F)
    for cue in range(len(cues)):
        c, v, k, t = cues[cue].ravel(), views[cue].ravel(), known[cue], trusts[cue].ravel()
        error = trusted = F(1e-6)
        for i in range(len(c)):
            error += t[i] * (c[i] - v[i]) ** 2
            trusted += t[i]
        variance = error / trusted + F(0.1 * step**2)
        for place, side in enumerate((4, max(8, height // 6))):
            worst, usual, patches = F(0), F(0), 0
            for top in range(0, height, side):
                for i in range(line):
                    squares[i] = counts[i] = 0
                for y in range(top, min(top + side, height)):
                    own, other, seen = cues[cue, y], views[cue, y], k[y]
                    for i in range(line):
                        squares[i] += seen[i] * (own[i] - other[i]) ** 2
                        counts[i] += seen[i]
                for left in range(0, line, side * channels):
                    total = count = F(0)
                    for i in range(np.uintp(left), np.uintp(min(left + side * channels, line))):
                        total += squares[i]
                        count += counts[i]
                    excess = (total / variance - count) / np.sqrt(F(2) * count + F(2))
                    worst = max(worst, excess)
                    usual += min(abs(excess), F(10))
                    patches += 1
            signs[cue, 2 * place], signs[cue, 2 * place + 1] = worst / 3, usual / patches
