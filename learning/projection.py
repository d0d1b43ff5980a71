"""The projection rule: weights that map every stored pattern to itself.

Both forms return the two factors of `FactoredWeights`.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from learning.algebras import Algebra
from learning.errors import CapacityError
from learning.runtime import slices

#: Rows made float64 at a time, so that no float64 copy of all the patterns is held.
_ROWS = 2048
#: The solved form counts as holding its patterns when their fields are this near to them.
_LARGEST_RESIDUAL = 0.02


def inverted(algebra: Algebra, factor: np.ndarray, neurons: int) -> tuple[np.ndarray, np.ndarray]:
    """W = xi Q^-1 tau(xi), where Q holds the patterns' inner products. Needs associativity.

    Both factors are xi Q^-1/2, which is orthonormal. That halves the memory, and keeps float32
    accurate however alike the patterns are. Patterns that depend on others add nothing.
    """
    _, dim, count = factor.shape
    rows = factor.reshape(len(factor), -1)
    gram = _gram(rows).reshape(dim, count, dim, count)
    products = np.tensordot(gram, algebra.inner, ((0, 2), (0, 1)))
    values, vectors = np.linalg.eigh(algebra.real_equivalent(products))
    kept = values > 1e-12 * values[-1]
    if kept.sum() >= neurons * dim:
        raise CapacityError(
            f"{count} patterns span every state of {neurons} neurons, so projection would hold "
            "nothing; store fewer patterns than neurons, or use the exponential rule"
        )
    vectors = vectors[:, kept]
    root = ((vectors / np.sqrt(values[kept])) @ vectors[::dim].T).reshape(count, dim, count)
    mixing = np.einsum("mbn,rbk->rmkn", root, algebra.table, optimize=True).reshape(dim * count, -1)
    orthonormal = np.empty_like(rows)
    for part in slices(len(rows), _ROWS):
        orthonormal[part] = rows[part] @ mixing
    return (orthonormal.reshape(factor.shape),) * 2


def solved(algebra: Algebra, factor: np.ndarray, neurons: int) -> tuple[np.ndarray, np.ndarray]:
    """W = alpha tau(xi) + xi tau(alpha) off the diagonal, with alpha solving W xi = xi.

    This is the Hermitian, zero-diagonal solution of least norm, and needs no associativity.
    """
    alpha, residual = _solve(algebra, factor)
    if not residual <= _LARGEST_RESIDUAL:
        raise CapacityError(
            f"no {algebra.name} weights hold these {factor.shape[2]} patterns of {neurons} neurons "
            f"(they miss by {residual:.0%}); store fewer or less alike patterns, or use the "
            "exponential rule"
        )
    return np.concatenate([alpha, factor], axis=2), np.concatenate([factor, alpha], axis=2)


def _solve(algebra: Algebra, factor: np.ndarray) -> tuple[np.ndarray, float]:
    """Conjugate gradients for alpha; also returns the relative residual."""
    _, dim, count = factor.shape
    dtype = factor.dtype
    rows = factor.reshape(len(factor), -1)

    def overlaps(sums: np.ndarray) -> np.ndarray:
        sums = sums.reshape(dim, count, dim, count)
        triple = algebra.triple.astype(sums.dtype)
        return np.einsum("smtn,rstk->rmkn", sums, triple, optimize=True).reshape(dim * count, -1)

    def fields(flat: np.ndarray) -> np.ndarray:
        alpha = flat.reshape(rows.shape)
        result = alpha @ own
        result += rows @ overlaps(alpha.T @ rows)
        half = np.tensordot(alpha.reshape(factor.shape) @ factor.mT, algebra.outer)
        diagonal = algebra.left_matrix(half + algebra.tau(half)).astype(dtype)
        result -= (diagonal @ factor).reshape(rows.shape)
        return result.ravel()

    # The first term of `fields` is one small matrix, the same for all neurons, and carries the
    # correlations between patterns. Dividing by it saves nine iterations in ten on photos.
    exact = overlaps(_gram(rows))
    values, vectors = np.linalg.eigh(exact)
    own = exact.astype(dtype)
    inverse = ((vectors / (values + 1e-4 * values[-1])) @ vectors.T).astype(dtype)

    # Photos never reach these tolerances, and recall gains nothing from further iterations.
    tolerance, iterations = (1e-6, 20) if dtype == np.float32 else (1e-12, 500)
    shape = (rows.size, rows.size)
    alpha, _ = cg(
        LinearOperator(shape, fields, dtype=dtype),
        rows.ravel(),
        rtol=tolerance,
        maxiter=iterations,
        M=LinearOperator(shape, lambda r: (r.reshape(rows.shape) @ inverse).ravel(), dtype=dtype),
    )
    residual = np.linalg.norm(fields(alpha) - rows.ravel()) / np.linalg.norm(rows)
    return alpha.reshape(factor.shape), float(residual)


def _gram(rows: np.ndarray) -> np.ndarray:
    gram = np.zeros((rows.shape[1],) * 2)
    for part in slices(len(rows), _ROWS):
        exact = rows[part].astype(np.float64)
        gram += exact.T @ exact
    return gram
