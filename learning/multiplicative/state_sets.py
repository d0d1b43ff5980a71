"""Sets of states that are far too many to hold: paths through lattices, times some free neurons."""

import itertools
import random
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from learning.arguments import bipolar, whole
from learning.multiplicative.counting import binomial
from learning.multiplicative.lattice import Lattice

#: For each node of a layer, the numbers of flips that lead into the set, with their next nodes.
Choices = dict[int, dict[int, int]]


class StateSet:
    """Count it, iterate over it lazily, sample from it, or ask whether a state is `in` it."""

    def __init__(
        self, neurons: int, parts: Sequence[tuple[Lattice, np.ndarray]], free: np.ndarray
    ) -> None:
        """Each part is a lattice over neurons of its own, and the last nodes that are wanted."""
        self._neurons, self._parts, self._free = neurons, parts, free
        self._layers = [layer for lattice, _ in parts for layer in lattice.layers]

    def __repr__(self) -> str:
        return f"<StateSet of {self._neurons} neurons>"

    @property
    def count(self) -> int:
        """The exact size. `len` gives it too, but only below 2^63."""
        return self._ways[0][0] << len(self._free)

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return True

    def __contains__(self, state: ArrayLike) -> bool:
        signs, node = bipolar("state", state, self._neurons, batch=False), 0
        for layer, choices in zip(self._layers, self._choices, strict=True):
            flips = int(np.count_nonzero(signs[layer.neurons] != layer.signs))
            if flips not in choices[node]:
                return False
            node = choices[node][flips]
        return True

    def __iter__(self) -> Iterator[np.ndarray]:
        state = np.empty(self._neurons, np.float32)
        stack = [self._fillings(0, 0, state)]  # not recursion: there may be thousands of layers
        while stack:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            elif len(stack) <= len(self._layers):
                stack.append(self._fillings(len(stack), node, state))
            else:
                yield state.copy()

    def _fillings(self, depth: int, node: int, state: np.ndarray) -> Iterator[int]:
        """Write each choice for one layer into the state, and yield the node to which it leads."""
        if depth == len(self._layers):
            for signs in itertools.product((-1, 1), repeat=len(self._free)):
                state[self._free] = signs
                yield 0
            return
        neurons, unflipped, _ = self._layers[depth]
        for flips, target in self._choices[depth][node].items():
            for flipped in itertools.combinations(neurons.tolist(), flips):
                state[neurons] = unflipped
                state[list(flipped)] *= -1
                yield target

    def sample(self, size: int | None = None, seed: int | None = None) -> np.ndarray:
        """One state, or (size, p) of them, each drawn uniformly."""
        rng = np.random.default_rng(seed)
        exact = random.Random(rng.bytes(16))  # it draws whole numbers of any length
        states = np.empty((1 if size is None else whole("size", size), self._neurons), np.float32)
        for state in states:
            state[self._free] = rng.choice([-1, 1], len(self._free))
            node = 0
            for depth, (neurons, signs, _) in enumerate(self._layers):
                ticket = exact.randrange(self._ways[depth][node])
                for flips, target in self._choices[depth][node].items():
                    ticket -= binomial(len(neurons), flips) * self._ways[depth + 1][target]
                    if ticket < 0:
                        break
                state[neurons], node = signs, target
                state[rng.choice(neurons, flips, replace=False)] *= -1
        return states[0] if size is None else states

    @cached_property
    def _choices(self) -> list[Choices]:
        backwards: list[Choices] = []
        for lattice, wanted in reversed(self._parts):
            alive = np.zeros(len(lattice.overlaps), bool)
            alive[wanted] = True
            for layer in reversed(lattice.layers):
                leads = alive[layer.targets]
                choices: Choices = {}
                for node, flips in np.argwhere(leads).tolist():
                    last = layer is lattice.layers[-1]  # the next lattice starts at its node 0
                    choices.setdefault(node, {})[flips] = (
                        0 if last else int(layer.targets[node, flips])
                    )
                backwards.append(choices)
                alive = leads.any(axis=1)
        return backwards[::-1]

    @cached_property
    def _ways(self) -> list[dict[int, int]]:
        """For each layer's nodes, the number of ways on from there."""
        ways = [{0: 1}]
        for layer, choices in zip(self._layers[::-1], self._choices[::-1], strict=True):
            size, later = len(layer.neurons), ways[-1]
            ways.append(
                {
                    node: sum(binomial(size, flips) * later[to] for flips, to in options.items())
                    for node, options in choices.items()
                }
            )
        return ways[::-1]
