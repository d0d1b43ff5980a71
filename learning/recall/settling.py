"""The exponential rule with per-neuron trust: the network that a default bank runs.

A view's score is the weighted sum of its neurons' evidence, each a convex, rising function of the
overlap B(view, state). The energy is -log(sum exp(beta x score)) / beta, and a sweep moves every
neuron at once to its normalised field, the gradient of that sum, so the energy never rises.
"""

from typing import NamedTuple

import numpy as np

from learning.dynamics import Stop
from learning.encodings import Encoding
from learning.recall.arithmetic import F, copy
from learning.recall.cues import Cues, traits_of
from learning.recall.trust import Damage, Weighing, damage_of, weighed
from learning.runtime import inlined, kernel

MAX_SWEEPS = 30
#: At 1, a state would drift from the likeliest pattern to the middle of a crowd of alike ones.
BETA = 10
#: Views that start this many nats behind the best have no share of any field.
_CONTENDING = 30 / BETA
#: A pull that even masked and distrusted neurons feel, so that they are restored.
_PULL = 1e-6
#: Moves below this are float32's rounding.
_TIE = 4e-7
#: Between patterns that are all but equal a state only creeps: a move this small ends the run.
_TOLERANCE = 1e-3
STOPS: tuple[Stop, ...] = "max_sweeps", "fixed_point", "tolerance"


class Settled(NamedTuple):
    #: (cues, MAX_SWEEPS + 1), in use up to each cue's `sweeps`.
    energy: np.ndarray
    sweeps: np.ndarray
    #: Places in STOPS.
    stopped: np.ndarray
    #: (cues, views): each view's share of the last field.
    shares: np.ndarray


def settle(
    cues: Cues, views: np.ndarray, weighing: Weighing, encoding: Encoding
) -> tuple[np.ndarray, Settled]:
    """Run each cue under the damage that suits its best view. The states are decoded."""
    values, places, ends = _contenders(cues.values, views, weighing.scores)
    neurons = np.ascontiguousarray(encoding.encode(values).transpose(0, 2, 1))
    states, patterns = neurons[: len(views)], neurons[len(views) :]
    settled = _settle(cues, states, patterns, places, ends, weighing)
    return encoding.decode(states.transpose(0, 2, 1), values.shape[1]), settled


@kernel
def _contenders(
    cues: np.ndarray, views: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values of the cues, then of the contending views; their places; each cue's end."""
    count = len(cues)
    places, ends = np.empty(scores.size, np.intp), np.empty(count + 1, np.intp)
    ends[0] = used = 0
    for cue in range(count):
        least = scores[cue, _best(scores[cue])] - _CONTENDING
        for v in range(scores.shape[1]):
            if scores[cue, v] >= least:
                places[used] = v
                used += 1
        ends[cue + 1] = used
    values = np.empty((count + used, cues.shape[1]), F)
    for cue in range(count):
        copy(cues[cue], values[cue])
        for mu in range(ends[cue], ends[cue + 1]):
            copy(views[cue, places[mu]], values[count + mu])
    return values, places, ends


@inlined
def _best(scores: np.ndarray) -> int:
    best = 0
    for v in range(len(scores)):
        best = v if scores[v] > scores[best] else best
    return best


@kernel
def _settle(
    cues: Cues,
    states: np.ndarray,
    patterns: np.ndarray,
    places: np.ndarray,
    ends: np.ndarray,
    weighing: Weighing,
) -> Settled:
    """Moves the (cues, dim, neurons) states, in place."""
    (count, dim, neurons), views = states.shape, weighing.scores.shape[1]
    sweeps, stopped = np.empty(count, np.intp), np.empty(count, np.intp)
    settled = Settled(np.empty((count, MAX_SWEEPS + 1)), sweeps, stopped, np.zeros((count, views)))
    work, shares = np.empty((3, views, neurons), F), np.empty(views)
    rests, stretches, slopes = work[0], work[1], work[2]
    chords, fields = np.empty(neurons, F), np.empty((dim + 1, neurons), F)
    for cue in range(count):
        state, own = states[cue], patterns[ends[cue] : ends[cue + 1]]
        place, stopped[cue] = places[ends[cue] :], 0
        damage = damage_of(weighing.damages[cue, _best(weighing.scores[cue])])
        for sweep in range(MAX_SWEEPS + 1):
            best, total = -np.inf, 0.0
            for mu in range(len(own)):
                _chords(own[mu], state, chords)
                if sweep == 0:
                    _calibrate(chords, weighing.misfits[cue, place[mu]], stretches[mu], rests[mu])
                score = _score(cues, cue, chords, rests[mu], stretches[mu], damage, slopes[mu])
                shares[mu] = score - weighing.handicaps[cue, place[mu]]
                best = max(best, shares[mu])
            for mu in range(len(own)):
                shares[mu] = np.exp(max(BETA * (shares[mu] - best), -50))
                total += shares[mu]
            for mu in range(len(own)):
                settled.shares[cue, place[mu]] = shares[mu] = shares[mu] / total
            settled.energy[cue, sweep], sweeps[cue] = -best - np.log(total) / BETA, sweep
            if stopped[cue] or sweep == MAX_SWEEPS:
                break
            moved, far = _sweep(state, own, shares, slopes, fields, chords)
            stopped[cue] = 0 if far else 2 if moved else 1
    return settled


@inlined
def _chords(pattern: np.ndarray, state: np.ndarray, chords: np.ndarray) -> None:
    """|pattern - state|^2, which is 2 - 2B, without the cancellation."""
    for n in range(len(chords)):
        chords[n] = 0
    for a in range(len(state)):
        for n in range(len(chords)):
            chords[n] += (pattern[a, n] - state[a, n]) ** 2


@inlined
def _calibrate(
    chords: np.ndarray, misfits: np.ndarray, stretches: np.ndarray, rests: np.ndarray
) -> None:
    """Write each misfit at the cue as stretch x chord + rest.

    An encoding bends distances, and knows nothing of masks. This undoes both.
    """
    for n in range(len(chords)):
        stretches[n] = min((misfits[n] + F(1e-13)) / (chords[n] + F(1e-12)), F(1))
        rests[n] = max(misfits[n] - stretches[n] * chords[n], F(0))


@inlined
def _score(
    cues: Cues,
    cue: int,
    chords: np.ndarray,
    rests: np.ndarray,
    stretches: np.ndarray,
    damage: Damage,
    slopes: np.ndarray,
) -> float:
    traits, weights = cues.traits[cue], cues.weights[cue]
    for n in range(len(chords)):
        misfit = rests[n] + stretches[n] * chords[n]
        evidence, _, slope = weighed(misfit, traits_of(traits, n), damage)
        slopes[n] = weights[n] * slope * stretches[n] + F(_PULL)
        chords[n] = weights[n] * evidence - F(_PULL) * chords[n]
    score = 0.0
    for n in range(len(chords)):
        score += chords[n]
    return score


@inlined
def _sweep(
    state: np.ndarray,
    patterns: np.ndarray,
    shares: np.ndarray,
    slopes: np.ndarray,
    fields: np.ndarray,
    moves: np.ndarray,
) -> tuple[int, int]:
    """How many neurons moved, and how many beyond the tolerance.

    The last row of `fields` is for their lengths.
    """
    dim, neurons = state.shape
    lengths = fields[dim]
    for n in range(neurons):
        lengths[n] = F(1e-30)
    for a in range(dim):
        field = fields[a]
        for n in range(neurons):
            field[n] = 0
        for mu in range(len(patterns)):
            share, slope, pattern = F(shares[mu]), slopes[mu], patterns[mu, a]
            for n in range(neurons):
                field[n] += share * slope[n] * pattern[n]
        for n in range(neurons):
            lengths[n] += field[n] ** 2
    for n in range(neurons):
        lengths[n] = F(1) / np.sqrt(lengths[n])
    for a in range(dim):
        field = fields[a]
        for n in range(neurons):
            field[n] *= lengths[n]
    _chords(fields[:dim], state, moves)
    moved = far = 0
    for n in range(neurons):
        moves[n] *= F(lengths[n] < F(1e12))  # where the pulls cancel, a neuron stays
        moved += moves[n] > F(_TIE**2)
        far += moves[n] > F(_TOLERANCE**2)
    for a in range(dim):
        for n in range(neurons):
            state[a, n] = fields[a, n] if moves[n] > F(_TIE**2) else state[a, n]
    return moved, far
