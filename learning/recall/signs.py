"""The signs by which the judge tells a damaged copy from a stranger that is merely nearest.

A copy sides with its source wherever that differs from a rival, and what the source leaves
unexplained looks like no pattern. All signs are free of units, and of modest size.
"""

import numpy as np

from learning.recall.arithmetic import F, dot, eliminate, fill_gram
from learning.recall.cues import Cues, to_values, traits_of
from learning.recall.ranking import Ranking
from learning.recall.trust import NORMAL, Weighing, damage_of, weighed
from learning.runtime import inlined, kernel

_RIVALS = 5
_OWN, _BLEND, _CONTEST = 18, 4, 7


@kernel
def general_signs(
    cues: Cues, views: np.ndarray, weighing: Weighing, ranking: Ranking
) -> tuple[np.ndarray, np.ndarray]:
    """The signs, and each value's trust.

    Of the contests with rivals, the first, the last and the worst of each sign are kept.
    """
    signs = np.zeros((len(views), _OWN + _BLEND + 3 * _CONTEST))
    trust = np.empty(cues.values.shape, F)
    size, neurons = views.shape[2], cues.weights.shape[1]
    evidence, trusted, roots = np.empty(neurons, F), np.empty(neurons, F), np.empty(size, F)
    rows, gram = np.empty((_RIVALS + 1, size), F), np.empty((_RIVALS + 1, _RIVALS + 1))
    for cue in range(len(views)):
        winner, values, known = ranking.views[cue, 0], cues.values[cue], cues.known[cue]
        rivals = min(ranking.counts[cue] - 1, _RIVALS)
        traits, weights = cues.traits[cue], cues.weights[cue]
        view, misfits = views[cue, winner], weighing.misfits[cue, winner]
        damage, score = damage_of(weighing.damages[cue, winner]), weighing.scores[cue, winner]
        voters = weight = counted = support = F(1e-6)
        for n in range(neurons):
            evidence[n], chance, _ = weighed(misfits[n], traits_of(traits, n), damage)
            trusted[n] = chance * F(traits[0, n] > 0)
            voters += F(traits[0, n] > 0)
            weight += weights[n]
            counted += trusted[n]
            support += weights[n] * trusted[n] * traits[0, n]
        to_values(trusted, known, cues.group, trust[cue])
        for i in range(size):
            roots[i] = np.sqrt(trust[cue, i] * cues.votes[cue, i])

        sign = signs[cue]
        sign[0], sign[1], sign[2] = np.log(support + 0.1), voters / neurons, weight / voters
        sign[3], sign[4], sign[5] = counted / voters, damage.share, damage.freedom == NORMAL
        sign[6], sign[7] = score / 10, score / weight
        sign[8], sign[9] = rivals / _RIVALS, rivals > 0
        _compare(values, view, roots, damage.variance, sign[10:])

        errors = rows[_RIVALS]
        for i in range(size):
            errors[i] = roots[i] * (values[i] - view[i])
        for r in range(_RIVALS):
            other = views[cue, ranking.views[cue, 1 + r] if r < rivals else winner]
            for i in range(size):
                rows[r, i] = roots[i] * (other[i] - view[i])
        fill_gram(rows, gram)
        power = gram[_RIVALS, _RIVALS] + 0.01 * damage.variance
        first, worst = sign[_OWN + _BLEND :], sign[_OWN + _BLEND + _CONTEST :]
        for r in range(rivals):
            rival, contest = ranking.views[cue, 1 + r], sign[_OWN + _BLEND + 2 * _CONTEST :]
            theirs, lead, expected, gained = weighing.misfits[cue, rival], F(0), F(1e-3), F(0)
            for n in range(neurons):
                gap = evidence[n] - weighed(theirs[n], traits_of(traits, n), damage)[0]
                lead += weights[n] * gap
                gained += weights[n] * gap**2
                # The source leads a rival by gap x tanh(gap / 2) on average.
                expected += weights[n] * gap**2 / np.sqrt(F(4) + gap**2)
            length = gram[r, r] + 0.01 * damage.variance
            contest[0], contest[1] = score - weighing.scores[cue, rival], 2 * lead / expected
            contest[2], contest[3] = lead / np.sqrt(gained + 0.1), 10 * lead / weight
            contest[4] = -5 * gram[r, _RIVALS] / length
            contest[5] = 2 - 8 * abs(gram[r, _RIVALS]) / np.sqrt(length * power)
            contest[6] = np.log(length / power)
            for n in range(_CONTEST):
                first[n] = first[n] if r else contest[n]
                worst[n] = min(worst[n], contest[n]) if r else contest[n]
        _blend(gram, power, support, sign[_OWN:])
    return signs, trust


@inlined
def _compare(
    values: np.ndarray, view: np.ndarray, roots: np.ndarray, variance: float, sign: np.ndarray
) -> None:
    """Where the cue is trusted: the size and shape of its noise, and its length and level."""
    count = mean = shift = F(1e-9)
    for i in range(len(view)):
        count += roots[i] ** 2
        mean += roots[i] ** 2 * view[i]
        shift += roots[i] ** 2 * (values[i] - view[i])
    mean, shift = mean / count, shift / count
    contrast = error = along = error_runs = view_runs = F(1e-14)
    unit, fourths = F(1 / np.sqrt(variance)), F(1e-3)
    for i in range(len(view)):
        contrast += (roots[i] * (view[i] - mean)) ** 2
        error += (roots[i] * (values[i] - view[i])) ** 2
        fourths += (roots[i] * ((values[i] - view[i]) * unit) ** 2) ** 2
        along += roots[i] ** 2 * (values[i] - view[i]) * (view[i] - mean)
    for i in range(len(view) - 1):
        both = roots[i] * roots[i + 1]
        error_runs += both * (values[i] - view[i]) * (values[i + 1] - view[i + 1])
        view_runs += both * (view[i] - mean) * (view[i + 1] - mean)
    sign[0] = np.log(variance * count / contrast) / 2
    sign[1], sign[2] = 5 * along / contrast, along * np.sqrt(count / contrast / error)
    sign[3] = abs(shift) * count / np.sqrt(error)
    sign[4], sign[5] = 4 * error_runs / error, view_runs / contrast
    sign[6] = np.log(variance) / 4 + 2
    sign[7] = 3 * np.log(fourths * count / (error / variance + 0.1) ** 2 / 3)


@inlined
def _blend(gram: np.ndarray, power: float, support: float, sign: np.ndarray) -> None:
    """A stranger is better explained by a blend of the winner and its rivals. A copy is not."""
    before = gram[_RIVALS, _RIVALS]
    for r in range(_RIVALS):
        gram[r, r] = gram[r, r] * 1.001 + 4 * power / support
    eliminate(gram, _RIVALS)
    explained, drift = (before - gram[_RIVALS, _RIVALS]) / power, 0.0
    for r in range(_RIVALS):
        drift += gram[r, _RIVALS]
    sign[0], sign[1], sign[2] = 5 * drift, 20 * explained, explained * support / _RIVALS
    sign[3] = np.sqrt(dot(gram[:_RIVALS, _RIVALS], gram[:_RIVALS, _RIVALS])) * 10
