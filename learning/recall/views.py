"""A view: a pattern as the cue would show it, once moved, relit and blurred to fit."""

import numpy as np

from learning.recall.arithmetic import F, blur, eliminate, fill_gram
from learning.recall.poses import soften, warp
from learning.runtime import inlined, kernel

#: A view is the pattern plus a blend of these changes: brightness, contrast, two bends of the tone
#: curve, loss of colour, and the loss of each of three octaves of detail.
_CHANGES = 8
_LUMA = (0.299, 0.587, 0.114)


@kernel
def fit_views(
    values: np.ndarray, votes: np.ndarray, patterns: np.ndarray, poses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Views of (cues, count, H, W, C) patterns in these poses, and each one's gain in contrast."""
    cues, count, height, width, channels = patterns.shape
    size = values.shape[1]
    views, gains = np.empty((cues, count, size), F), np.empty((cues, count))
    changes, rows = np.empty((_CHANGES, size), F), np.empty((_CHANGES + 1, size), F)
    work, inside = np.empty((4, size), F), np.empty(height * width, F)
    gram = np.empty((_CHANGES + 1, _CHANGES + 1))
    plain, seen, errors, roots = work[0], work[1], work[2], work[3]
    for cue in range(cues):
        value = values[cue]
        for n in range(count):
            view = views[cue, n]
            warp(patterns[cue, n], poses[cue, n], plain, inside)
            for pixel in range(len(inside)):
                for c in range(channels):
                    at = np.uintp(pixel * channels + c)
                    seen[at] = inside[pixel] * votes[cue, at]
            _changes(plain, width, channels, changes, errors, roots)
            for i in range(size):
                view[i] = plain[i]
            for rounds in range(1, 6, 2):
                for i in range(size):
                    errors[i] = value[i] - min(max(view[i], F(0)), F(1))
                scale = soften(errors, seen, rounds, roots)
                for i in range(size):  # a clipped value tells only on which side the view lies
                    if (abs(value[i] - F(0.5)) == F(0.5)) & ((rounds == 1) | (errors[i] == 0)):
                        roots[i] *= F(0.03)
                    rows[_CHANGES, i] = roots[i] * (value[i] - plain[i])
                for a in range(_CHANGES):
                    for i in range(size):
                        rows[a, i] = roots[i] * changes[a, i]
                fill_gram(rows, gram)
                for a in range(_CHANGES):
                    gram[a, a] = gram[a, a] * 1.00001 + 10 * scale**2 + 1e-9
                eliminate(gram, _CHANGES)
                for i in range(size):
                    view[i] = plain[i]
                for a in range(_CHANGES):
                    amount = F(gram[a, _CHANGES])
                    for i in range(size):
                        view[i] += amount * changes[a, i]
            power = product = F(1e-9)
            for i in range(size):
                view[i] = min(max(view[i], F(0)), F(1))
                power += changes[1, i] ** 2
                product += changes[1, i] * view[i]
            gains[cue, n] = product / power
    return views, gains


@inlined
def _changes(
    plain: np.ndarray,
    width: int,
    channels: int,
    changes: np.ndarray,
    smooth: np.ndarray,
    spare: np.ndarray,
) -> None:
    size, mean, root_mean = len(plain), F(0), F(0)
    for i in range(size):
        mean += plain[i] / F(size)
    root_mean = np.sqrt(mean) + F(1e-3)
    for i in range(size):
        changes[0, i], changes[1, i], changes[4, i] = F(1), plain[i] - mean, F(0)
    for i in range(size):
        changes[2, i] = (plain[i] - mean) ** 2
        changes[3, i] = (np.sqrt(abs(plain[i])) - root_mean) ** 2
        smooth[i] = plain[i]
    if channels >= 3:
        for at in range(0, size, channels):
            grey = _LUMA[0] * plain[at] + _LUMA[1] * plain[at + 1] + _LUMA[2] * plain[at + 2]
            for c in range(3):
                changes[4, at + c] = grey - plain[at + c]
    for octave in range(3):
        detail = changes[5 + octave]
        for i in range(size):
            detail[i] = smooth[i]
        blur(smooth, width * channels, channels, octave, spare)
        for i in range(size):
            detail[i] -= smooth[i]
