"""Encodings: values from 0 to 1 as unit neurons, and back.

Each keeps brightness, and puts black and white at opposite ends of the sphere.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from learning.algebras import Algebra
from learning.errors import look_up


@dataclass(frozen=True)
class Encoding:
    algebra: str
    #: Consecutive values to a neuron.
    group: int
    to_neurons: Callable[[np.ndarray, int], np.ndarray]
    to_values: Callable[[np.ndarray, int], np.ndarray]
    activation: str = "normalize"

    @staticmethod
    def named(name: str, channels: int = 1) -> Encoding:
        """The built-in encoding of that name. A neuron takes whole pixels where they fit."""
        encoding = look_up("encoding", name, ENCODINGS)
        return replace(encoding, group=encoding.group // channels * channels or encoding.group)

    def neurons(self, size: int) -> int:
        """How many neurons hold `size` values."""
        return -(-size // self.group)

    def grouped(self, values: np.ndarray, padding: float) -> np.ndarray:
        """(..., size) values as (..., neurons, group), with the last neuron filled up."""
        *rows, size = values.shape
        if short := -size % self.group:
            values = np.concatenate([values, np.full((*rows, short), padding, values.dtype)], -1)
        return values.reshape(*rows, self.neurons(size), self.group)

    def encode(self, values: np.ndarray) -> np.ndarray:
        """(..., size) floats as (..., neurons, dim). Values outside 0 to 1 are clipped."""
        centred = self.grouped(2 * np.clip(values, 0, 1) - 1, padding=0)
        return self.to_neurons(centred, Algebra.named(self.algebra).dim)

    def decode(self, neurons: np.ndarray, size: int) -> np.ndarray:
        """(..., neurons, dim) unit neurons as (..., size) floats from 0 to 1."""
        centred = self.to_values(neurons, self.group).reshape(*neurons.shape[:-2], -1)
        return ((centred[..., :size] + 1) / 2).clip(0, 1)


def _to_phase(centred: np.ndarray, dim: int) -> np.ndarray:
    angles = centred * (np.pi / 2)
    return np.concatenate([np.cos(angles), np.sin(angles)], axis=-1)


def _from_phase(neurons: np.ndarray, group: int) -> np.ndarray:
    return np.arctan2(neurons[..., 1:], neurons[..., :1]) / (np.pi / 2)


def _to_sphere(centred: np.ndarray, dim: int) -> np.ndarray:
    """Inverse stereographic projection, of a cube shrunk to fit the unit ball."""
    *rows, count, group = centred.shape
    neurons = np.zeros((*rows, dim, count), centred.dtype)  # numpy is slow along a short last axis
    parts = neurons[..., 1 : 1 + group, :]
    np.multiply(centred.swapaxes(-1, -2), group**-0.5, out=parts)
    scale = 2 / (1 + np.add.reduce(parts * parts, -2))
    parts *= scale[..., None, :]
    neurons[..., 0, :] = scale - 1
    return neurons.swapaxes(-1, -2)


def _from_sphere(neurons: np.ndarray, group: int) -> np.ndarray:
    return neurons[..., 1 : 1 + group] * (group**0.5 / np.maximum(1 + neurons[..., :1], 1e-6))


def _unchanged(values: np.ndarray, size: int) -> np.ndarray:
    return values


ENCODINGS = {
    "complex": Encoding("complex", 1, _to_phase, _from_phase),
    "quaternion": Encoding("quaternion", 3, _to_sphere, _from_sphere),
    "octonion": Encoding("octonion", 7, _to_sphere, _from_sphere),
    # A value between the two stays so in a cue, as soft evidence.
    "bipolar": Encoding("real", 1, _unchanged, _unchanged, "split_sign"),
}
