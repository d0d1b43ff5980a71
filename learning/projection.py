"""The projection rule: weights that map every stored pattern to itself.

All three forms return the two factors of `FactoredWeights`.
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from learning.algebras import Algebra
from learning.errors import CapacityError
from learning.runtime import slices

Factors = tuple[np.ndarray, np.ndarray]

#: Rows made float64 at a time, so that no float64 copy of all the patterns is held.
_ROWS = 2048
#: The solved form counts as holding its patterns when their fields are this near to them.
_LARGEST_RESIDUAL = 0.02


def orthonormal(algebra: Algebra, factor: np.ndarray, neurons: int) -> Factors:
    """`inverted`, for a Euclidean form.

    Both factors are xi Q^-1/2, which is orthonormal. That halves the memory, and keeps float32
    accurate however alike the patterns are. Patterns that depend on others add nothing.
    """
    _, dim, count = factor.shape
    values, vectors = np.linalg.eigh(_inner_products(algebra, factor))
    kept = values > 1e-12 * values[-1]
    _check_rank(int(kept.sum()), count, neurons, dim)
    vectors = vectors[:, kept]
    return (_times(algebra, factor, (vectors / np.sqrt(values[kept])) @ vectors[::dim].T),) * 2


def inverted(algebra: Algebra, factor: np.ndarray, neurons: int) -> Factors:
    """W = xi Q^-1 tau(xi), where Q holds the patterns' inner products. Needs associativity."""
    _, dim, count = factor.shape
    products = _inner_products(algebra, factor)
    inverse = np.linalg.pinv(products, rtol=1e-12)
    _check_rank(round(np.vdot(inverse.T, products)), count, neurons, dim)
    left = _times(algebra, factor, inverse[:, ::dim])
    # Where the form can be zero, Q may lack an inverse although no pattern depends on others.
    miss = np.linalg.norm(_times(algebra, left, products[:, ::dim]) - factor)
    if miss > 1e-3 * np.linalg.norm(factor):
        raise CapacityError(
            f"the {algebra.name} inner products of these patterns have no inverse, so no "
            "projection holds them; use other patterns, or the exponential rule"
        )
    return left, factor


def _inner_products(algebra: Algebra, factor: np.ndarray) -> np.ndarray:
    """The real equivalent of Q[mu, nu] = sum_j tau(xi_j^mu) xi_j^nu."""
    _, dim, count = factor.shape
    gram = _gram(factor.reshape(len(factor), -1)).reshape(dim, count, dim, count)
    return algebra.real_equivalent(np.tensordot(gram, algebra.inner, ((0, 2), (0, 1))))


def _times(algebra: Algebra, factor: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A factor times a square matrix of numbers, given by each block's first real column."""
    _, dim, count = factor.shape
    matrix = columns.reshape(count, dim, count)
    mixing = np.einsum("mbn,rbk->rmkn", matrix, algebra.table, optimize=True)
    rows, mixing = factor.reshape(len(factor), -1), mixing.reshape(dim * count, -1)
    product = np.empty_like(rows)
    for part in slices(len(rows), _ROWS):
        product[part] = rows[part] @ mixing
    return product.reshape(factor.shape)


def _check_rank(rank: int, count: int, neurons: int, dim: int) -> None:
    if rank >= neurons * dim:
        raise CapacityError(
            f"{count} patterns span every state of {neurons} neurons, so projection would hold "
            "nothing; store fewer patterns than neurons, or use the exponential rule"
        )


def solved(algebra: Algebra, factor: np.ndarray, neurons: int) -> Factors:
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
    triple = algebra.triple.transpose((0, 3, 1, 2)).reshape(dim**2, dim**2).tocsr()

    def overlaps(sums: np.ndarray) -> np.ndarray:
        by_pair = sums.reshape(dim, count, dim, count).transpose(0, 2, 1, 3).reshape(dim**2, -1)
        mixed = (triple.astype(sums.dtype) @ by_pair).reshape(dim, dim, count, count)
        return mixed.transpose(0, 2, 1, 3).reshape(dim * count, -1)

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
