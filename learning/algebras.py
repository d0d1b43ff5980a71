"""Number systems as data: a multiplication table and an involution."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from learning import systems
from learning.arguments import numbers
from learning.errors import LearningError, look_up
from learning.laws import AXIOMS, LAWS, Counterexample


class Terms(NamedTuple):
    """The non-zero entries of a tensor, which is how kernels read one."""

    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, tensor: np.ndarray | sparse.coo_array, dtype: np.dtype) -> Terms:
        entries = sparse.coo_array(tensor)
        # Unsigned, so that compiled loops need not allow for negative indices.
        indices = np.stack(entries.coords, axis=1, dtype=np.uint16, casting="unsafe")
        return cls(indices, entries.data.astype(dtype))


class Algebra:
    """A hypercomplex number system. A number is the last axis of an array, real part first.

    `table[a, b]` is the product of basis elements e_a and e_b. The row and column of e_0 = 1 may be
    left out. `involution` is the matrix with `tau(p) = involution @ p`, or its diagonal; by default
    it negates all but the real part. A system that breaks an axiom is refused, unless
    `check=False`.
    """

    def __init__(
        self,
        table: ArrayLike,
        involution: ArrayLike | None = None,
        name: str = "custom",
        *,
        check: bool = True,
    ) -> None:
        self.name = name
        self.table = _whole_table(numbers("table's entries", table, np.float64))
        self.dim = len(self.table)
        tau = systems.conjugation(self.dim) if involution is None else involution
        tau = numbers("involution's entries", tau, np.float64)
        if tau.shape not in ((self.dim,), (self.dim, self.dim)):
            raise LearningError(
                f"the involution has shape {tau.shape}; give {self.dim} signs or a square matrix"
            )
        self.involution = np.diag(tau) if tau.ndim == 1 else tau.copy()
        self.table.flags.writeable = self.involution.flags.writeable = False
        self._counterexamples: dict[str, Counterexample | None] = {}
        self._terms: dict[tuple[str, np.dtype], Terms] = {}
        for axiom, law in AXIOMS.items() if check else ():
            if found := self.counterexample(axiom):
                raise LearningError(
                    f"the system breaks the axiom {axiom}, {law.statement}: {found.text}; change "
                    "the table or the involution, or pass check=False to study it as it is"
                )

    @staticmethod
    def named(algebra: str | Algebra) -> Algebra:
        """The built-in algebra of that name."""
        return algebra if isinstance(algebra, Algebra) else _built_in(str(algebra))

    @classmethod
    def cayley_dickson(cls, doublings: int) -> Algebra:
        """The reals doubled so many times: 2 gives the quaternions, and 4 the sedenions."""
        return cls(*systems.cayley_dickson(doublings), f"cayley_dickson_{doublings}", check=False)

    @classmethod
    def clifford(cls, p: int, q: int, r: int = 0, involution: str = "conjugate") -> Algebra:
        """Cl(p, q, r), whose generators square to 1, -1 and 0, under "conjugate" or "reversion"."""
        name = f"clifford_{p}_{q}{f'_{r}' if r else ''}_{involution}"
        return cls(*systems.clifford(p, q, r, involution), name, check=False)

    def __repr__(self) -> str:
        return f"<Algebra {self.name}, dim {self.dim}>"

    def multiply(self, p: ArrayLike, q: ArrayLike) -> np.ndarray:
        """The product pq, broadcast over leading axes."""
        return np.einsum("...kb,...b->...k", self.left_matrix(p), self._checked(q))

    def tau(self, p: ArrayLike) -> np.ndarray:
        p = self._checked(p)
        return p @ self.involution.T.astype(p.dtype)

    def form(self, p: ArrayLike, q: ArrayLike) -> np.ndarray:
        """B(p, q) = Re(tau(p) q)."""
        return np.einsum("...a,...a->...", self._checked(p) @ self.gram, self._checked(q))

    def left_matrix(self, p: ArrayLike) -> np.ndarray:
        """The real matrix L with `L @ q == pq`."""
        p = self._checked(p)
        return np.tensordot(p, self.table.transpose(0, 2, 1).astype(p.dtype), 1)

    def _checked(self, given: ArrayLike) -> np.ndarray:
        p = np.asarray(given)
        if p.shape[-1:] != (self.dim,) or p.dtype.kind not in "biuf":
            raise LearningError(
                f"{p.dtype} of shape {p.shape} are not {self.name} numbers; "
                f"give {self.dim} real components along the last axis"
            )
        return p if p.dtype == np.float32 else p.astype(np.float64, copy=False)

    def terms(self, tensor: str, dtype: np.dtype) -> Terms:
        """The "table", the "triple" or the "gram" matrix, as kernels read it."""
        if (tensor, dtype) not in self._terms:
            self._terms[tensor, dtype] = Terms.of(getattr(self, tensor), dtype)
        return self._terms[tensor, dtype]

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
    def triple(self) -> sparse.coo_array:
        """`triple[r, s, t]` is the number (e_r tau(e_s)) e_t, bracketed so. It is sparse."""
        outer, table = self.outer.reshape(-1, self.dim), self.table.reshape(self.dim, -1)
        return (sparse.csr_array(outer) @ sparse.csr_array(table)).tocoo().reshape((self.dim,) * 4)

    @cached_property
    def gram(self) -> np.ndarray:
        """The matrix G of the form: B(p, q) = p @ G @ q."""
        return self.involution.T @ self.table[:, :, 0]

    @cached_property
    def euclidean(self) -> bool:
        """Whether the form is the ordinary dot product."""
        return np.allclose(self.gram, np.eye(self.dim), rtol=0, atol=1e-12)

    @cached_property
    def positive_semi_definite(self) -> bool:
        return bool(np.linalg.eigvalsh(self.gram + self.gram.T).min() >= -1e-12)

    @property
    def dual(self) -> bool:
        """Whether these are the dual numbers, under either involution."""
        return self.dim == 2 and not self.table[1, 1].any()

    @property
    def commutative(self) -> bool:
        return not self.counterexample("commutative")

    @property
    def associative(self) -> bool:
        return not self.counterexample("associative")

    @property
    def real_part_associative(self) -> bool:
        return not self.counterexample("real_part_associative")

    @cached_property
    def valid(self) -> bool:
        """Whether every axiom holds."""
        return not any(map(self.counterexample, AXIOMS))

    def counterexample(self, law: str) -> Counterexample | None:
        """Basis elements that break a law, such as "associative"; None if it holds."""
        if law not in self._counterexamples:
            search = look_up("law", law, LAWS).counterexample
            self._counterexamples[law] = search(self.table, self.involution)
        return self._counterexamples[law]


def _whole_table(given: np.ndarray) -> np.ndarray:
    dim = given.shape[-1]
    if given.shape not in ((dim,) * 3, (dim - 1, dim - 1, dim)) or dim > systems.MAX_DIM:
        raise LearningError(
            f"the table has shape {given.shape}; give (dim, dim, dim), or (dim - 1, dim - 1, dim) "
            f"for the imaginary units alone, with dim at most {systems.MAX_DIM}"
        )
    table = np.empty((dim,) * 3)
    table[0] = table[:, 0] = np.eye(dim)
    table[-len(given) :, -len(given) :] = given
    return table


@lru_cache(32)
def _built_in(name: str) -> Algebra:
    return Algebra(*systems.named(name), name, check=False)
