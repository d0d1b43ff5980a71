"""Every state of a small network, and where each neuron's update leads."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from learning.activations import Activation
from learning.arguments import numbers
from learning.errors import LearningError
from learning.runtime import slices

MAX_STATES = 2**20


class TransitionGraph:
    """States are named by *codes*: their neurons as digits, the first counting highest.

    Under a sign activation a code is the state's components read as bits, with -1 as 0.
    """

    def __init__(
        self, neurons: int, activation: Activation, update: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        # More neurons than this are too many in any case, and their power would be slow to take.
        if activation.count ** min(neurons, 64) > MAX_STATES:
            raise LearningError(
                f"{neurons} neurons of {activation.count} states each make over {MAX_STATES:,} "
                "states; use fewer neurons, under an activation with few states"
            )
        from scipy.spatial import KDTree  # slow to import, and recall has no need of it

        self._alphabet = activation.states()
        self._index = KDTree(self._alphabet)
        self._places = len(self._alphabet) ** np.arange(neurons)[::-1]
        codes = np.arange(len(self._alphabet) ** neurons)
        #: `successors[code, i]` is the code after neuron i has been updated.
        self.successors = codes[:, None].repeat(neurons, axis=1)
        for part in slices(len(codes), 4096):
            before = self._digits(codes[part])
            after = self._index.query(update(self._alphabet[before]))[1]
            self.successors[part] += (after - before) * self._places

    def __len__(self) -> int:
        return len(self.successors)

    def state(self, code: ArrayLike) -> np.ndarray:
        """The (N, dim) state of a code, or those of several."""
        return self._alphabet[self._digits(self._checked(code))]

    def code(self, state: ArrayLike) -> int:
        given = numbers("state's components", state)
        shape = len(self._places), self._alphabet.shape[1]
        if given.shape == shape:
            distances, digits = self._index.query(given)
            if distances.max() <= 1e-6 * np.abs(self._alphabet).max():
                return int(digits @ self._places)
        raise LearningError(f"that is no state of the network; give {shape} of the activation's")

    @cached_property
    def fixed_points(self) -> list[int]:
        """The codes that no update changes."""
        return np.flatnonzero((np.arange(len(self)) == self.successors.T).all(axis=0)).tolist()

    @cached_property
    def has_cycle(self) -> bool:
        """Whether some order of updates leaves a state and comes back to it."""
        from scipy.sparse.csgraph import connected_components

        return bool(connected_components(self._edges(), connection="strong")[0] < len(self))

    def reachable(self, start: int) -> list[int]:
        """The codes to which some order of updates leads from a code, itself included."""
        from scipy.sparse.csgraph import breadth_first_order

        found = breadth_first_order(self._edges(), self._checked(start), return_predecessors=False)
        return sorted(found.tolist())

    def _edges(self) -> object:
        from scipy.sparse import csr_array

        starts = np.arange(len(self)).repeat(len(self._places))
        return csr_array(
            (np.ones(len(starts)), (starts, self.successors.ravel())), (len(self),) * 2
        )

    def _digits(self, codes: np.ndarray) -> np.ndarray:
        return codes[..., None] // self._places % len(self._alphabet)

    def _checked(self, code: ArrayLike) -> np.ndarray:
        codes = np.asarray(code)
        if codes.size and (
            codes.dtype.kind not in "iu" or np.any((codes < 0) | (codes >= len(self)))
        ):
            raise LearningError(f"{code!r:.40} is no code; give one from 0 to {len(self) - 1}")
        return codes.astype(np.int64)
