"""The laws that a number system may obey. All are linear, so basis elements decide them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

_ROUNDING = 1e-9


class Counterexample(NamedTuple):
    #: The indices of the basis elements that break the law.
    basis: tuple[int, ...]
    text: str


def written(components: np.ndarray) -> str:
    """A number as a sum, such as "1 - 2 e3"."""
    terms = [
        f"{'-' if value < 0 else '+'} {abs(value):.6g}{f' e{a}' if a else ''}".replace(" 1 e", " e")
        for a, value in enumerate(components)
        if value
    ]
    text = " ".join(terms) or "+ 0"
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def _compare(left: str, a: np.ndarray, right: str, b: np.ndarray) -> Counterexample | None:
    """The first basis elements for which two sides differ. Sides are named by format strings."""
    differs = np.abs(a - b).max(axis=-1) > _ROUNDING
    if not differs.any():
        return None
    at = tuple(map(int, np.unravel_index(differs.argmax(), differs.shape)))
    names = [f"e{index}" for index in at]
    text = f"{left.format(*names)} is {written(a[at])}, but {right.format(*names)} is "
    return Counterexample(at, text + written(b[at]))


def _identity(table: np.ndarray, tau: np.ndarray) -> Counterexample | None:
    basis = np.eye(len(table))
    on_the_left = _compare("e0 {0}", table[0], "{0}", basis)
    return on_the_left or _compare("{0} e0", table[:, 0], "{0}", basis)


def _is_involution(table: np.ndarray, tau: np.ndarray) -> Counterexample | None:
    return _compare("tau(tau({0}))", (tau @ tau).T, "{0}", np.eye(len(tau)))


def _reverses_products(table: np.ndarray, tau: np.ndarray) -> Counterexample | None:
    reversed_ = np.einsum("sb,ta,stk->abk", tau, tau, table, optimize=True)
    return _compare("tau({0} {1})", table @ tau.T, "tau({1}) tau({0})", reversed_)


def _keeps_real_part(table: np.ndarray, tau: np.ndarray) -> Counterexample | None:
    return _compare("Re tau({0})", tau[:1].T, "Re {0}", np.eye(len(tau), 1))


def _real_part_associative(table: np.ndarray, tau: np.ndarray) -> Counterexample | None:
    real = table[..., 0]
    early, late = table @ real, np.tensordot(real, table, (1, 2))
    return _compare("Re(({0} {1}) {2})", early[..., None], "Re({0} ({1} {2}))", late[..., None])


def _commutative(table: np.ndarray, tau: np.ndarray) -> Counterexample | None:
    return _compare("{0} {1}", table, "{1} {0}", table.transpose(1, 0, 2))


def _associative(table: np.ndarray, tau: np.ndarray) -> Counterexample | None:
    dim = len(table)
    # Sparse and a factor at a time, as all the products of three would be dim^4 numbers.
    wide, tall = sparse.csr_array(table.reshape(dim, -1)), sparse.csr_array(table.reshape(-1, dim))
    for a in range(dim):
        first = sparse.csr_array(table[a])
        early, late = (first @ wide).reshape(tall.shape), tall @ first
        if abs(early - late).max() > _ROUNDING:
            sides = [side.toarray().reshape(table.shape) for side in (early, late)]
            found = _compare(f"(e{a} {{0}}) {{1}}", sides[0], f"e{a} ({{0}} {{1}})", sides[1])
            return found and found._replace(basis=(a, *found.basis))
    return None


class Law(NamedTuple):
    statement: str
    counterexample: Callable[[np.ndarray, np.ndarray], Counterexample | None]


AXIOMS = {
    "has_identity": Law("e0 p = p e0 = p", _identity),
    "tau_is_involution": Law("tau(tau(p)) = p", _is_involution),
    "tau_reverses_products": Law("tau(pq) = tau(q) tau(p)", _reverses_products),
    "tau_keeps_real_part": Law("Re tau(p) = Re p", _keeps_real_part),
    "real_part_associative": Law("Re((pq)r) = Re(p(qr))", _real_part_associative),
}
LAWS = {
    **AXIOMS,
    "commutative": Law("pq = qp", _commutative),
    "associative": Law("(pq)r = p(qr)", _associative),
}
