"""What the dynamics need from a network's memory, however it is held."""

from typing import Protocol

import numpy as np

from learning.activations import Activation
from learning.algebras import Algebra


class Memory(Protocol):
    """States are (cues, neurons, dim) arrays of `dtype`, and so are fields and thresholds.

    A *summary* has a row for each cue, and holds what makes its fields cheap: the overlaps with
    the patterns, or the fields themselves.
    """

    algebra: Algebra
    neurons: int
    dtype: np.dtype
    #: For each neuron, the largest margin that counts as a tie.
    ties: np.ndarray

    def summarize(self, states: np.ndarray) -> np.ndarray: ...

    def fields(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray: ...

    def energy(self, states: np.ndarray, summary: np.ndarray) -> np.ndarray:
        """The energy of each state, thresholds aside, in float64."""

    def sweep(
        self,
        states: np.ndarray,
        summary: np.ndarray,
        energy: np.ndarray,
        thresholds: np.ndarray,
        activation: Activation,
        order: np.ndarray | None,
    ) -> None:
        """Update each neuron in turn. The first three arguments are kept current, in place.

        `thresholds` has no neurons when there are none, and no `order` means 0 to N - 1.
        """


def threshold_energy(memory: Memory, states: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """What thresholds add to the energy: minus the sum of B(x_i, threshold_i)."""
    if not thresholds.size:
        return np.zeros(len(states))
    return -memory.algebra.total_form(states, thresholds)
