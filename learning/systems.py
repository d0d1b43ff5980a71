"""The built-in number systems, each as a multiplication table and the signs of its involution."""

import re
from collections.abc import Callable

import numpy as np

from learning.errors import LearningError

System = tuple[np.ndarray, np.ndarray]

#: A table has dim^3 entries, and this one's take 134 MB.
MAX_DIM = 256
_MAX_DOUBLINGS = 8


def conjugation(dim: int) -> np.ndarray:
    return np.where(np.arange(dim) == 0, 1.0, -1.0)


def cayley_dickson(doublings: int) -> System:
    """The reals doubled so many times, by (a, b)(c, d) = (ac - conj(d) b, da + b conj(c))."""
    _check_counts("doublings", doublings)
    table = np.ones((1, 1, 1))
    for _ in range(doublings):
        half = len(table)
        low, high = slice(half), slice(half, None)
        conjugated = conjugation(half)[None, :, None]
        swapped = table.transpose(1, 0, 2)
        doubled = np.zeros((2 * half,) * 3)
        doubled[low, low, low] = table
        doubled[high, high, low] = -swapped * conjugated
        doubled[low, high, high] = swapped
        doubled[high, low, high] = table * conjugated
        table = doubled
    return table, conjugation(len(table))


def clifford(p: int, q: int, r: int, involution: str) -> System:
    """Cl(p, q, r). Bit g of a basis element's index says whether generator g is a factor."""
    _check_counts("generators", p, q, r)
    if involution not in ("conjugate", "reversion"):
        raise LearningError(f"there is no involution {involution!r}; choose conjugate or reversion")
    dim = 2 ** (p + q + r)
    a, b = np.indices((dim, dim))
    signs = np.ones((dim, dim))
    for g, square in enumerate([1] * p + [-1] * q + [0] * r):
        passed = np.bitwise_count(a >> (g + 1)) * (
            b >> g & 1
        )  # b's factor moves past a's later ones
        signs *= (-1) ** passed * np.where((a & b) >> g & 1, square, 1)
    table = np.zeros((dim,) * 3)
    table[a, b, a ^ b] = signs
    factors = np.bitwise_count(np.arange(dim)).astype(int)
    shift = 1 if involution == "conjugate" else -1
    return table, (-1.0) ** (factors * (factors + shift) // 2)


def _plane(square: int, sign: int) -> System:
    """The numbers a + bi with that square of i, and tau(i) = sign i."""
    return np.array([[[1, 0], [0, 1]], [[0, 1], [square, 0]]]), np.array([1, sign])


def _tessarine() -> System:
    """Complex numbers with hyperbolic coefficients."""
    (outer, _), (inner, _) = _plane(1, 1), _plane(-1, -1)
    return np.kron(outer, inner), np.array([1, -1, 1, -1])


SYSTEMS: dict[str, Callable[[], System]] = {
    "real": lambda: cayley_dickson(0),
    "complex": lambda: _plane(-1, -1),
    "complex_symmetric": lambda: _plane(-1, 1),
    "hyperbolic": lambda: _plane(1, 1),
    "hyperbolic_conjugate": lambda: _plane(1, -1),
    "dual": lambda: _plane(0, 1),
    "dual_conjugate": lambda: _plane(0, -1),
    "tessarine": _tessarine,
    "quaternion": lambda: cayley_dickson(2),
    "octonion": lambda: cayley_dickson(3),
    "sedenion": lambda: cayley_dickson(4),
}


def named(name: str) -> System:
    if name in SYSTEMS:
        return SYSTEMS[name]()
    if match := re.fullmatch(r"cayley_dickson_(\d{1,3})", name):
        return cayley_dickson(int(match[1]))
    if match := re.fullmatch(r"clifford_(\d{1,3})_(\d{1,3})(?:_(\d{1,3}))?_([a-z]+)", name):
        return clifford(int(match[1]), int(match[2]), int(match[3] or 0), match[4])
    raise LearningError(
        f"there is no algebra {name!r}; choose one of {', '.join(SYSTEMS)}, or a name like "
        "cayley_dickson_5, clifford_1_3_conjugate or clifford_3_0_1_reversion"
    )


def _check_counts(what: str, *counts: int) -> None:
    if not all(isinstance(count, int | np.integer) and count >= 0 for count in counts):
        raise LearningError(f"the {what} are counted by {counts}; give whole numbers from 0 up")
    if sum(counts) > _MAX_DOUBLINGS:
        raise LearningError(
            f"{sum(counts)} {what} give numbers of over {MAX_DIM} components; "
            f"use at most {_MAX_DOUBLINGS}"
        )
