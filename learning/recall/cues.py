"""What a cue says of itself, before any pattern is seen: how much each neuron can prove."""

from typing import NamedTuple

import numpy as np

from learning.recall.arithmetic import F, exp, log
from learning.recall.index import Layout
from learning.recall.unclipping import unclip
from learning.runtime import inlined, kernel

#: Cells across a cue's range of values, in the histogram from which rarity is read.
_CELLS = 8


class Cues(NamedTuple):
    """Every array is float32, with a row for each cue."""

    #: For each value. Clipped noise has been given back its likely size, and `known` is 0 or 1.
    values: np.ndarray
    known: np.ndarray
    #: For each neuron: its weight, which is low where one value repeats, as in a cover or a blank
    #: margin; and (cues, 3, neurons) of what `traits_of` gives.
    weights: np.ndarray
    traits: np.ndarray
    #: For each value: its neuron's weight, if it is known.
    votes: np.ndarray
    #: From the lowest value to the highest.
    spread: np.ndarray
    #: Consecutive values to a neuron.
    group: int
    #: The smallest difference that the patterns can hold.
    step: float


def described(
    values: np.ndarray, known: np.ndarray, layout: Layout, group: int, step: float
) -> Cues:
    count, size = values.shape
    values = values * known
    if layout.is_picture:
        unclip(values, known, layout.shape[1] * layout.channels, layout.channels)
    neurons = -(-size // group)
    weights, traits = np.empty((count, neurons), F), np.empty((count, 3, neurons), F)
    votes, spread = np.empty_like(values), np.empty(count, F)
    cues = Cues(values, known, weights, traits, votes, spread, group, step)
    # An outlier may be of any level, except in deep pictures, which often use few levels.
    _measure(cues, 0.7 if step > 1e-3 or not layout.is_picture else 0)
    return cues


@inlined
def traits_of(traits: np.ndarray, n: int) -> tuple[np.float32, np.float32, np.float32]:
    """A neuron's size, rarity and ceiling.

    Its size is its number of known values, and its rarity minus the log of their density among the
    cue's own. The ceiling is the most that it can prove, given how often it is repeated exactly.
    """
    return traits[0, n], traits[1, n], traits[2, n]


@kernel
def _measure(cues: Cues, least_spread: float) -> None:
    size, neurons = cues.values.shape[1], cues.weights.shape[1]
    bits = int(np.log2(neurons)) + 4
    tally, slots = np.zeros((2, 1 << bits), np.int32), np.empty((2, neurons), np.uint32)
    counts, cells = np.empty((2, neurons), F), np.empty((2, size), np.int32)
    for cue in range(len(cues.values)):
        values, known, sizes = cues.values[cue], cues.known[cue], cues.traits[cue, 0]
        low, high = np.int32(2**30), np.int32(-(2**30))
        for i in range(size):
            level = np.int32(values[i] * F(1 / cues.step) + F(0.5))
            cells[1, i] = level
            low = min(low, level if known[i] else np.int32(2**30))
            high = max(high, level if known[i] else np.int32(-(2**30)))
        cues.spread[cue] = max(int(high - low), _CELLS) * cues.step
        spread = max(cues.spread[cue], high * cues.step, least_spread)
        width = F(1.001 * spread / cues.step / _CELLS)
        for i in range(size):
            cells[0, i] = np.int32(F(cells[1, i] - low) / width)

        voters = 0
        for n in range(neurons):
            coarse = exact = np.uint32(0)
            seen, outside = F(0), False
            for i in range(np.uintp(n * cues.group), np.uintp(min((n + 1) * cues.group, size))):
                coarse = _mixed(coarse, cells[0, i] if known[i] else -1)
                exact = _mixed(exact, cells[1, i] if known[i] else -1)
                seen += known[i]
                outside |= abs(values[i] - F(0.5)) > F(0.5)
            exact = _mixed(exact, n * outside)  # unclipped values are equal only by our doing
            slots[0, n], slots[1, n], sizes[n] = coarse >> (32 - bits), exact >> (32 - bits), seen
            if seen:
                voters += 1
                tally[0, slots[0, n]] += 1
                tally[1, slots[1, n]] += 1
        for scale in range(2):
            for n in range(neurons):
                counts[scale, n] = max(tally[scale, slots[scale, n]], 1)
            for n in range(neurons):
                tally[scale, slots[scale, n]] = 0

        rarity, ceiling, weights = cues.traits[cue, 1], cues.traits[cue, 2], cues.weights[cue]
        # Unclipped values bunch together, which would flatter the outliers' density.
        overshoot = min(max(high * cues.step - 1, -low * cues.step, 0), 0.25)
        log_spread, log_width = log(F(spread)) + F(8 * overshoot**2), log(width)
        for n in range(neurons):
            alike = (counts[0, n] - F(1)) / F(voters) * exp(sizes[n] * F(np.log(_CELLS)))
            rarity[n] = sizes[n] * log_spread - log(F(0.7) * alike + F(0.3))
            ceiling[n] = log(F(voters + 1) / (counts[1, n] - F(1 - 1e-6)))
        for n in range(neurons):
            expected = F(2) + counts[0, n] * exp(-sizes[n] * log_width)
            weights[n] = np.sqrt(min(expected / counts[1, n], F(1))) * F(sizes[n] > 0)
        to_values(weights, known, cues.group, cues.votes[cue])


@inlined
def to_values(of_neurons: np.ndarray, known: np.ndarray, group: int, of_values: np.ndarray) -> None:
    """Give each known value the number of its neuron, and the others 0."""
    for a in range(group):
        for n in range((len(known) - a + group - 1) // group):
            i = np.uintp(n * group + a)
            of_values[i] = of_neurons[n] * known[i]


@inlined
def _mixed(code: np.uint32, value: int) -> np.uint32:
    return np.uint32((code ^ (code >> 15) ^ np.uint32(value + 7)) * np.uint32(0x9E3779B1))
