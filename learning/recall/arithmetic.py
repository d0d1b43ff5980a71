"""Small numerical steps for kernels. numba's own exp and log do not vectorise."""

import numpy as np

from learning.runtime import inlined, kernel

#: A bare literal would turn a kernel's float32 sums into float64.
F = np.float32


@inlined
def log(x: np.float32) -> np.float32:
    """For positive normal numbers, to float32's precision."""
    bits = np.int32(F(x).view(np.int32) - 0x3F3504F3)  # the bits of sqrt(1/2)
    mantissa = np.int32((bits & 0x7FFFFF) + 0x3F3504F3).view(np.float32)
    s = (mantissa - F(1)) / (mantissa + F(1))
    q = s * s
    series = F(2) + q * (F(2 / 3) + q * (F(2 / 5) + q * F(2 / 7)))
    return s * series + F(np.int32(bits >> 23)) * F(0.6931471805599453)


@inlined
def exp(x: np.float32) -> np.float32:
    """To about six digits. Arguments are held within 60 of zero, which avoids denormal numbers."""
    twos = min(max(x, F(-60)), F(60)) * F(1.4426950408889634)
    whole = np.floor(twos + F(0.5))
    r = (twos - whole) * F(0.6931471805599453)
    tail = F(1 / 6) + r * (F(1 / 24) + r * (F(1 / 120) + r * F(1 / 720)))
    power = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return (F(1) + r * (F(1) + r * (F(0.5) + r * tail))) * power


@inlined
def copy(values: np.ndarray, into: np.ndarray) -> None:
    """Assigning to a slice would take seconds to compile."""
    for i in range(len(values)):
        into[i] = values[i]


@inlined
def dot(a: np.ndarray, b: np.ndarray) -> np.float32:
    total = F(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inlined
def fill_gram(rows: np.ndarray, gram: np.ndarray) -> None:
    for a in range(len(rows)):
        for b in range(a + 1):
            gram[a, b] = gram[b, a] = dot(rows[a], rows[b])


@inlined
def eliminate(gram: np.ndarray, count: int) -> None:
    """Least squares, in place: regress each later row of a Gram matrix on the first `count`.

    Column j >= count then holds its coefficients, and gram[j, j] what they leave unexplained.
    """
    for pivot in range(count):
        scale = 1 / max(gram[pivot, pivot], 1e-30)
        for j in range(len(gram)):
            gram[pivot, j] *= scale
        for row in range(len(gram)):
            if row != pivot:
                factor = gram[row, pivot]
                for j in range(len(gram)):
                    gram[row, j] -= factor * gram[pivot, j]


@kernel
def blur(picture: np.ndarray, line: int, channels: int, octave: int, spare: np.ndarray) -> None:
    """Smooth a flat picture in place, by (1, 2, 1) / 4 between pixels that are 2^octave apart."""
    for start in range(0, len(picture), line):
        _blur_along(picture[start : start + line], channels << octave, spare[start:])
    _blur_along(spare, line << octave, picture)


@inlined
def _blur_along(values: np.ndarray, lag: int, blurred: np.ndarray) -> None:
    """A neighbour past either end counts as the value itself."""
    for i in range(len(values)):
        blurred[i] = values[i]
    after, blurred_after = values[lag:], blurred[lag:]
    for i in range(len(after)):
        blurred[i] += F(0.25) * (after[i] - values[i])
    for i in range(len(after)):
        blurred_after[i] -= F(0.25) * (after[i] - values[i])
