"""Strong noise that was cut off at black and white pulls every mean towards grey.

Expectation-maximisation gives each clipped value its likely size, from the level around it and
the strength of the noise.
"""

import numpy as np

from learning.recall.arithmetic import F, blur
from learning.runtime import inlined, kernel


@kernel
def unclip(values: np.ndarray, known: np.ndarray, line: int, channels: int) -> None:
    """Change those of (cues, size) pictures that are noisy, in place."""
    size = values.shape[1]
    work = np.empty((4, size), F)
    sides, level, cover, spare = work[0], work[1], work[2], work[3]
    for cue in range(len(values)):
        value, seen = values[cue], known[cue]
        clipped = outside = F(0)
        for i in range(size):
            sides[i] = seen[i] * (F(value[i] == F(1)) - F(value[i] == F(0)))
            clipped += abs(sides[i])
            outside += F(abs(value[i] - F(0.5)) > F(0.5))
        variance, flat = _noise(value, seen, line, channels)
        if outside or clipped < 0.01 * size or variance < 0.03**2 or flat > 0.35:
            continue
        for i in range(size):
            cover[i] = seen[i] + F(1e-6)
        for octave in range(2):
            blur(cover, line, channels, octave, spare)
        for _ in range(6):
            for i in range(size):
                level[i] = value[i]
            for octave in range(2):
                blur(level, line, channels, octave, spare)
            sigma, hidden, count = np.sqrt(variance), F(0), F(0)
            for i in range(size):
                edge = F(0.5) + F(0.5) * sides[i]
                t = max(sides[i] * (edge - level[i] / cover[i]), F(0)) / sigma
                # Close to the mean excess of a standard normal number that is known to be over t.
                excess = F(1) / (F(0.5) * t + np.sqrt(F(1.57) + t * (F(0.1) + F(0.28) * t)))
                value[i] = edge + sides[i] * sigma * excess if sides[i] else value[i]
                hidden += abs(sides[i]) * (F(1) - (excess + t) * excess)
                count += seen[i]
            variance = _noise(value, seen, line, channels)[0] / (F(1) - hidden / count)


@inlined
def _noise(
    value: np.ndarray, seen: np.ndarray, line: int, channels: int
) -> tuple[np.float32, np.float32]:
    """The variance, from mixed second differences, and the share of neighbours that are equal."""
    right, below, corner = np.uintp(channels), np.uintp(line), np.uintp(line + channels)
    count, equal, squares = F(1e-6), F(0), F(0)
    for i in range(np.uintp(max(len(value) - line - channels, 0))):
        whole = seen[i] * seen[i + right] * seen[i + below] * seen[i + corner]
        count += whole
        equal += whole * F(value[i] == value[i + right])
        squares += whole * (value[i] - value[i + right] - value[i + below] + value[i + corner]) ** 2
    return F(0.25) * squares / count, equal / count
