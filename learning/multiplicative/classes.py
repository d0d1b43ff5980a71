"""The equidistant classes of one vector, and the ground state of any number of them."""

from functools import cached_property
from numbers import Real

import numpy as np
from scipy import sparse

from learning.errors import LearningError
from learning.multiplicative.counting import binomial
from learning.multiplicative.lattice import Lattice, check_sums
from learning.multiplicative.state_sets import StateSet
from learning.multiplicative.terms import MultiplicativeTerms

#: Classes times neurons, up to which all sizes are listed: each has about a bit a neuron.
_MAX_SIZE_BITS = 2**26


class Classes:
    """Class k holds the states with the k-th largest overlap with u. `classes[k]` is that set."""

    def __init__(self, terms: MultiplicativeTerms) -> None:
        u = terms.vectors
        self._terms, self._free = terms, _free_neurons(u)
        self._lattice = Lattice(u.data[None], u.indices)
        #: The m_k, falling.
        self.overlaps = self._lattice.overlaps[::-1, 0]
        self.energies = terms.energy(None, self.overlaps[:, None])

    def __len__(self) -> int:
        return len(self.overlaps)

    def __getitem__(self, k: int) -> StateSet:
        node = np.array([len(self) - 1 - self.checked(k)])
        return StateSet(self._terms.neurons, [(self._lattice, node)], self._free)

    def __iter__(self) -> map[StateSet]:
        return map(self.__getitem__, range(len(self)))

    def checked(self, k: int) -> int:
        if not isinstance(k, int | np.integer) or not 0 <= k < len(self):
            raise LearningError(f"there is no class {k!r}; choose one from 0 to {len(self) - 1}")
        return int(k)

    @cached_property
    def sizes(self) -> list[int]:
        """The exact number of states in each class."""
        if len(self) * self._terms.neurons > _MAX_SIZE_BITS:
            raise LearningError(
                f"the sizes of all {len(self):,} classes take over {_MAX_SIZE_BITS:,} bits; "
                "ask for one, as classes[k].count"
            )
        ways = np.array([1 << len(self._free)], object)
        for neurons, _, targets in self._lattice.layers:
            choices = np.array([binomial(len(neurons), n) for n in range(len(neurons) + 1)], object)
            before, ways = ways, np.zeros(targets.max() + 1, object)
            np.add.at(ways, targets, before[:, None] * choices)
        return ways[::-1].tolist()

    @property
    def ground(self) -> list[int]:
        """The classes that make up the ground state."""
        nodes = _lowest(self._lattice, self._terms.f, self._terms.g)
        return sorted((len(self) - 1 - nodes).tolist())

    def critical_points(self, q: float = 1) -> np.ndarray:
        """The x at which the path f = 1 - 2x, g = q (1 - x) passes to class 1, 2 and so on."""
        check_path(q)
        sums = self.overlaps[:-1] + self.overlaps[1:]
        sums = sums[q + sums > 2 * self._lattice.tolerance]
        return (q + sums / 2) / (q + sums)

    def last_class(self, q: float = 1) -> int:
        """The class in which that path ends."""
        return len(self.critical_points(q))


def check_path(q: float) -> None:
    if not isinstance(q, Real) or not 1 <= float(q) < np.inf:
        raise LearningError(f"q must be a number from 1 up, not {q!r}")


def ground_states(terms: MultiplicativeTerms) -> StateSet:
    """Vectors that share no neuron are networks of their own, and are solved apart."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    vectors = terms.vectors
    links = sparse.block_array([[None, vectors], [vectors.T, None]])
    labels = connected_components(links, directed=False)[1][: vectors.shape[0]]
    parts = []
    order = np.argsort(labels, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        linked = vectors[rows].tocoo()
        neurons, columns = np.unique(linked.col, return_inverse=True)
        check_sums(len(rows) * len(neurons))
        entries = np.zeros((len(rows), len(neurons)))
        entries[linked.row, columns] = linked.data
        lattice = Lattice(entries, neurons)
        parts.append((lattice, _lowest(lattice, terms.f[rows], terms.g[rows])))
    return StateSet(terms.neurons, parts, _free_neurons(vectors))


def _lowest(lattice: Lattice, f: np.ndarray, g: np.ndarray) -> np.ndarray:
    """The nodes of least energy, to within what the rounding of the overlaps explains."""
    m = lattice.overlaps
    # Measured from a node near the best, so that large overlaps do not drown small differences.
    origin = m[(m * (f * m + 2 * g)).sum(axis=1).argmax()]
    gains = ((m - origin) * (f * (m + origin) + 2 * g)).sum(axis=1)
    slopes = np.abs(f * m + g) + np.abs(f * origin + g)
    return np.flatnonzero(gains >= gains.max() - 2 * slopes @ lattice.tolerance)


def _free_neurons(vectors: sparse.csr_array) -> np.ndarray:
    return np.flatnonzero(np.bincount(vectors.indices, minlength=vectors.shape[1]) == 0)
