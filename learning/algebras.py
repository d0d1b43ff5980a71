"""Number systems as data: a multiplication table and an involution."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learning.errors import LearningError, look_up


class Terms(NamedTuple):
    """The non-zero entries of a tensor, which is how kernels read one."""

    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, tensor: np.ndarray, dtype: np.dtype) -> "Terms":
        # Unsigned, so that compiled loops need not allow for negative indices.
        indices = np.ascontiguousarray(np.argwhere(tensor), np.uint64)
        return cls(indices, tensor[tensor != 0].astype(dtype))


class Algebra:
    """A hypercomplex number system. A number is the last axis of an array, real part first.

    `table[a, b, k]` is component k of the product of basis elements a and b, and the
    reverse-involution is `tau(p) = involution @ p`.
    """

    def __init__(self, table: ArrayLike, involution: ArrayLike, name: str = "custom") -> None:
        self.name = name
        self.table = np.array(table, np.float64)
        self.involution = np.array(involution, np.float64)
        self.dim = len(self.table) if self.table.ndim else 0
        if self.table.shape != (self.dim,) * 3 or self.involution.shape != (self.dim,) * 2:
            raise LearningError(
                f"the table has shape {self.table.shape} and the involution "
                f"{self.involution.shape}; give (dim, dim, dim) and (dim, dim)"
            )
        self.table.flags.writeable = self.involution.flags.writeable = False

    @staticmethod
    def named(algebra: "str | Algebra") -> "Algebra":
        """The built-in algebra of that name."""
        if isinstance(algebra, Algebra):
            return algebra
        return _build(look_up("algebra", algebra, ALGEBRAS))

    @classmethod
    def cayley_dickson(cls, doublings: int, name: str | None = None) -> "Algebra":
        """The reals doubled so many times, by (a, b)(c, d) = (ac - conj(d) b, da + b conj(c))."""
        table = np.ones((1, 1, 1))
        for _ in range(doublings):
            half = len(table)
            low, high = slice(half), slice(half, None)
            conjugated = _conjugation(half)[None, :, None]
            swapped = table.transpose(1, 0, 2)
            doubled = np.zeros((2 * half,) * 3)
            doubled[low, low, low] = table
            doubled[high, high, low] = -swapped * conjugated
            doubled[low, high, high] = swapped
            doubled[high, low, high] = table * conjugated
            table = doubled
        return cls(table, np.diag(_conjugation(len(table))), name or f"cayley_dickson_{doublings}")

    def __repr__(self) -> str:
        return f"<Algebra {self.name}, dim {self.dim}>"

    def multiply(self, p: ArrayLike, q: ArrayLike) -> np.ndarray:
        """The product pq, broadcast over leading axes."""
        return np.einsum("...kb,...b->...k", self.left_matrix(p), np.asarray(q))

    def tau(self, p: ArrayLike) -> np.ndarray:
        return np.asarray(p) @ self.involution.T

    def form(self, p: ArrayLike, q: ArrayLike) -> np.ndarray:
        """B(p, q) = Re(tau(p) q)."""
        return np.einsum("...a,...a->...", np.asarray(p) @ self.gram, np.asarray(q))

    def left_matrix(self, p: ArrayLike) -> np.ndarray:
        """The real matrix L with `L @ q == pq`."""
        return np.tensordot(np.asarray(p), self.table.transpose(0, 2, 1), 1)

    def real_equivalent(self, matrix: np.ndarray) -> np.ndarray:
        """The real (rows x dim, columns x dim) form of a matrix of numbers."""
        rows, columns, dim = matrix.shape
        return self.left_matrix(matrix).transpose(0, 2, 1, 3).reshape(rows * dim, columns * dim)

    def total_form(self, p: np.ndarray, q: np.ndarray) -> np.ndarray:
        """B summed over the neurons of (cues, neurons, dim) states, in float64."""
        if not self.euclidean:
            p = p @ self.gram
        return np.einsum("cia,cia->c", p, q, dtype=np.float64)

    @cached_property
    def inner(self) -> np.ndarray:
        """`inner[s, t]` is the number tau(e_s) e_t."""
        return np.einsum("as,atk->stk", self.involution, self.table, optimize=True)

    @cached_property
    def outer(self) -> np.ndarray:
        """`outer[r, s]` is the number e_r tau(e_s)."""
        return np.einsum("bs,rbk->rsk", self.involution, self.table, optimize=True)

    @cached_property
    def triple(self) -> np.ndarray:
        """`triple[r, s, t]` is the number (e_r tau(e_s)) e_t, bracketed so."""
        return np.tensordot(self.outer, self.table, 1)

    @cached_property
    def gram(self) -> np.ndarray:
        """The matrix G of the form: B(p, q) = p @ G @ q."""
        return np.ascontiguousarray(self.inner[:, :, 0])

    @cached_property
    def euclidean(self) -> bool:
        """Whether the form is the ordinary dot product."""
        return np.allclose(self.gram, np.eye(self.dim))

    @cached_property
    def positive_semi_definite(self) -> bool:
        return bool(np.linalg.eigvalsh(self.gram).min() >= -1e-12)

    @cached_property
    def associative(self) -> bool:
        return all(np.allclose(self._associator(a), 0) for a in range(self.dim))

    @cached_property
    def real_part_associative(self) -> bool:
        return all(np.allclose(self._associator(a)[..., 0], 0) for a in range(self.dim))

    def _associator(self, a: int) -> np.ndarray:
        """(e_a e_b) e_c - e_a (e_b e_c), for every b and c."""
        return np.tensordot(self.table[a], self.table, 1) - self.table @ self.table[a]


def _conjugation(dim: int) -> np.ndarray:
    return np.where(np.arange(dim) == 0, 1.0, -1.0)


@cache
def _build(recipe: Callable[[], Algebra]) -> Algebra:
    return recipe()


ALGEBRAS: dict[str, Callable[[], Algebra]] = {
    "real": lambda: Algebra.cayley_dickson(0, "real"),
    "complex": lambda: Algebra.cayley_dickson(1, "complex"),
    "quaternion": lambda: Algebra.cayley_dickson(2, "quaternion"),
    "octonion": lambda: Algebra.cayley_dickson(3, "octonion"),
}
