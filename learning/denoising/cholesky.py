"""The small triangular solve at the heart of every cell."""

import numpy as np

from learning.runtime import kernel

_BLOCK = 8


@kernel
def whiten(gram: np.ndarray, rows: np.ndarray) -> float:
    """With I + gram = L L', replace `rows` by L^-1 rows, and return log det (I + gram).

    LAPACK takes several times as long at these sizes, as it is tuned for large ones.
    """
    count, size = rows.shape
    # Side by side and padded to whole vectors, each step on a row is one short loop.
    both = np.zeros((count, -(-(count + size) // 16) * 16), np.float32)
    for k in range(count):
        row, right = both[k], both[k, count:]
        for j in range(count):
            row[j] = gram[k, j]
        for j in range(size):
            right[j] = rows[k, j]
        row[k] += 1

    log_determinant = 0.0
    factors = np.zeros((count, _BLOCK), np.float32)
    earlier = np.zeros((_BLOCK, both.shape[1]), np.float32)
    for start in range(0, count, _BLOCK):
        stop = min(start + _BLOCK, count)
        if start:
            for i in range(start):
                for k in range(np.uint64(stop - start)):
                    factors[i, k] = both[i, np.uint64(start) + k]
            np.dot(factors[:start].T, both[:start], earlier)
        for k in range(start, stop):
            row, left = both[k], earlier[k - start]
            for j in range(len(row)):
                row[j] -= left[j]
            for i in range(start, k):
                above, factor = both[i], both[i, k]
                for j in range(len(row)):
                    row[j] -= factor * above[j]
            pivot = max(row[k], np.float32(1))  # only rounding brings it lower
            log_determinant += np.log(pivot)
            scale = np.float32(1) / np.sqrt(pivot)
            for j in range(len(row)):
                row[j] *= scale
            right = row[count:]
            for j in range(size):
                rows[k, j] = right[j]
    return log_determinant
