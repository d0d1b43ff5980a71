"""Weighing: how much each neuron of a cue speaks for a pattern.

A neuron is either the pattern's plus noise, or an outlier like the rest of the cue. Its *evidence*
is the log of the odds of that mixture against the outlier alone, and its *trust* the chance that
it is no outlier. The noise follows Student's t, which keeps the evidence convex in the overlap.
"""

from typing import NamedTuple

import numpy as np

from learning.recall.arithmetic import F, dot, exp, log
from learning.recall.cues import Cues, traits_of
from learning.runtime import inlined, kernel

#: Degrees of freedom: of plain noise, which is all but normal, and of any other damage.
NORMAL, _HEAVY = 200.0, 5.0
#: Bounds on the share of neurons that are no outliers.
_FEWEST, _MOST = 0.2, 0.999
#: Nats that each outlier costs. The outliers' density comes from the cue itself, and flatters it.
_DOUBT = 0.4
#: A run ends after so many steps, or once so many more like its last would not make it the best.
_STEPS, _HOPE = 4, 5
#: An altered view has been fitted to the cue, so this share of its evidence is of its own making.
_FITTED = 0.3
#: What an outlier costs it besides: any flat pattern can be relit to fit a flat part of a cue.
_TWOFOLD = 0.1


class Damage(NamedTuple):
    """A hypothesis of what has happened to a cue."""

    variance: np.float32
    share: np.float32
    freedom: np.float32


@inlined
def weighed(
    misfit: np.float32, traits: tuple[np.float32, ...], damage: Damage
) -> tuple[np.float32, np.float32, np.float32]:
    """A neuron's evidence, its trust, and how fast the evidence falls as the misfit grows.

    `misfit` is the sum of the squared differences of its known values.
    """
    (size, rarity, ceiling), (variance, share, freedom) = traits, damage
    peak = size * (F(0.25) * (size - F(2)) / freedom - F(0.5) * log(F(2 * np.pi) * variance))
    power, widened = F(0.5) * (freedom + size), freedom * variance + misfit
    odds = min(rarity + peak, ceiling) - power * log(widened / (freedom * variance))
    odds += F(_DOUBT) + log(share / (F(1) - share))
    lesser = exp(-abs(odds))
    trust = (F(1) if odds > 0 else lesser) / (F(1) + lesser)
    evidence = max(odds, F(0)) + log((F(1) + lesser) * (F(1) - share)) - F(_DOUBT)
    return evidence, trust, trust * power / widened


@inlined
def damage_of(row: np.ndarray) -> Damage:
    return Damage(row[0], row[1], row[2])


class Weighing(NamedTuple):
    #: (cues, views, neurons)
    misfits: np.ndarray
    #: (cues, views): the evidence under the likeliest damage, less the view's handicap.
    scores: np.ndarray
    handicaps: np.ndarray
    #: (cues, views, 3): that `Damage`.
    damages: np.ndarray
    #: For each cue, the score of a view that equals it.
    perfect: np.ndarray


def weigh(cues: Cues, views: np.ndarray, handicaps: np.ndarray, hasty: bool = False) -> Weighing:
    """`views` is (cues, views, values). An infinite handicap marks a place that is not in use.

    If `hasty`, all of a cue's views are weighed under the damage that suits the first.
    """
    return _fit(cues, _misfits(cues, views, handicaps), handicaps.copy(), hasty)


@kernel
def _misfits(cues: Cues, views: np.ndarray, handicaps: np.ndarray) -> np.ndarray:
    misfits = np.empty((*handicaps.shape, cues.weights.shape[1]), F)
    squares = np.zeros(misfits.shape[2] * cues.group, F)
    for cue in range(len(views)):
        values, known = cues.values[cue], cues.known[cue]
        for v in range(views.shape[1]):
            if handicaps[cue, v] < np.inf:
                view = views[cue, v]
                for i in range(len(view)):
                    squares[i] = known[i] * (view[i] - values[i]) ** 2
                # A constant stride vectorises.
                if cues.group == 1:
                    _sum_groups(squares, 1, misfits[cue, v])
                elif cues.group == 3:
                    _sum_groups(squares, 3, misfits[cue, v])
                else:
                    _sum_groups(squares, cues.group, misfits[cue, v])
    return misfits


@inlined
def _sum_groups(values: np.ndarray, group: int, sums: np.ndarray) -> None:
    for n in range(len(sums)):
        total = F(0)
        for a in range(group):
            total += values[np.uintp(n * group + a)]
        sums[n] = total


@kernel
def _fit(cues: Cues, misfits: np.ndarray, handicaps: np.ndarray, hasty: bool) -> Weighing:
    """The best of plain noise, and of two runs of expectation-maximisation: broad and tight."""
    scores, damages = np.empty(handicaps.shape), np.empty((*handicaps.shape, 3), F)
    least, perfect = F((0.3 * cues.step) ** 2), np.empty(len(handicaps))
    octaves, nothing = np.empty(256, F), np.zeros(cues.weights.shape[1], F)
    for cue in range(len(handicaps)):
        traits, weights, leader = cues.traits[cue], cues.weights[cue], -np.inf
        voters = dot(weights, traits[0]) / cues.group
        exact = Damage(least, F(_MOST), F(NORMAL))
        perfect[cue] = _step(nothing, traits, weights, exact, least)[0]
        for v in range(handicaps.shape[1]):
            scores[cue, v] = -np.inf
            if handicaps[cue, v] == np.inf:
                continue
            if hasty and v:
                damage = damage_of(damages[cue, 0])
                damages[cue, v, 0], damages[cue, v, 1], damages[cue, v, 2] = damage
                scores[cue, v] = _step(misfits[cue, v], traits, weights, damage, least)[0]
                continue
            mean, low = _first_guesses(misfits[cue, v], traits[0], weights, octaves)
            for start in range(3):
                damage = Damage(max(mean, least), F(_MOST), F(NORMAL))
                if start:
                    variance = max(mean / F(2) if start == 1 else low, least)
                    damage = Damage(variance, F(0.9 if start == 1 else 0.5), F(_HEAVY))
                before = -np.inf
                for _ in range(_STEPS if start else 1):
                    score, better = _step(misfits[cue, v], traits, weights, damage, least)
                    if score > scores[cue, v]:
                        scores[cue, v] = score
                        damages[cue, v, 0], damages[cue, v, 1], damages[cue, v, 2] = damage
                    if score + _HOPE * (score - before) < max(leader, scores[cue, v]):
                        break
                    before, damage = score, better
            if handicaps[cue, v]:
                outliers = (1 - damages[cue, v, 1]) * voters
                handicaps[cue, v] += _FITTED * max(scores[cue, v], 0) + _TWOFOLD * outliers
            scores[cue, v] -= handicaps[cue, v]
            leader = max(leader, scores[cue, v])
    return Weighing(misfits, scores, handicaps, damages, perfect)


@inlined
def _first_guesses(
    misfits: np.ndarray, sizes: np.ndarray, weights: np.ndarray, octaves: np.ndarray
) -> tuple[np.float32, np.float32]:
    """The mean misfit of a value, and roughly that of the best fifth of the neurons."""
    total = count = sampled = F(0)
    for n in range(len(misfits)):
        total += weights[n] * misfits[n]
        count += weights[n] * sizes[n]
    for octave in range(len(octaves)):
        octaves[octave] = 0
    for n in range(0, len(misfits), 7 if len(misfits) > 512 else 1):
        octaves[np.uint8(F(misfits[n]).view(np.int32) >> 23)] += weights[n]
        sampled += weights[n]
    octave, below = 0, octaves[0]
    while below < sampled / 5:
        octave += 1
        below += octaves[octave]
    return total / count, np.int32(octave << 23).view(np.float32)


@kernel
def _step(
    misfits: np.ndarray,
    traits: np.ndarray,
    weights: np.ndarray,
    damage: Damage,
    least: np.float32,
) -> tuple[float, Damage]:
    """The evidence under this damage, and a likelier damage."""
    score = 0.0
    total = trusted = squares = count = F(1e-20)
    for start in range(0, len(misfits), 4096):  # float32 cannot sum many more
        part = F(0)
        for n in range(np.uintp(start), np.uintp(min(start + 4096, len(misfits)))):
            evidence, trust, slope = weighed(misfits[n], traits_of(traits, n), damage)
            part += weights[n] * evidence
            total += weights[n]
            trusted += weights[n] * trust
            squares += weights[n] * slope * misfits[n]
            count += weights[n] * slope * traits[0, n]
        score += float(part)
    share = min(max(trusted / total, F(_FEWEST)), F(_MOST))
    return score, Damage(max(squares / count, least), share, damage.freedom)
