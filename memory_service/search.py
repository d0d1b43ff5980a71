"""Recall in stages: the cheap readings of each cue first, and more only while it is in doubt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from learning import Effort, Outcome
from learning.recall.confirming import confirmed
from learning.recall.outcome import SURE
from learning.runtime import spread
from memory_service.contents import Contents
from memory_service.kinds import Cue, Reading, Step

#: A quick look is believed only from this confidence.
_QUICKLY_SURE = 0.99
#: Or from this familiarity, if noise explains the cue: a longer search would find the same.
_LIKELY = 0.8


class Attempt(NamedTuple):
    """One run of the network."""

    reading: Reading
    effort: Effort
    outcome: Outcome

    @property
    def is_final(self) -> bool:
        outcome = self.outcome
        among = 0 if self.reading.altered else outcome.familiarity
        if self.effort != Effort.QUICK:
            return max(outcome.confidence, among) >= SURE
        explained = outcome.noise_alone and among >= _LIKELY
        return outcome.exact or outcome.confidence >= _QUICKLY_SURE or explained


def search(contents: Contents, cues: Sequence[Cue], allowed: np.ndarray | None) -> list[Attempt]:
    """For each cue, the attempt that gives its answer."""
    made: list[list[Attempt]] = [[] for _ in cues]
    for n, attempt in attempts(contents, cues, allowed):
        made[n].append(attempt)
    best = [own[0] if len(own) == 1 else _best(own) for own in made]
    recaller = contents.learned()
    if recaller.settler is None:
        return best
    values, known = stacked(contents, [attempt.reading for attempt in best])
    outcomes = confirmed(recaller, values, known, [attempt.outcome for attempt in best])
    return [one._replace(outcome=outcome) for one, outcome in zip(best, outcomes, strict=True)]


def at_first_sight(contents: Contents, cue: Cue) -> Attempt | None:
    """The attempt that `search` would give, if that is the very first and it recalls."""
    _, attempt = next(attempts(contents, [cue], None))
    return attempt if attempt.is_final and attempt.outcome.status == "recalled" else None


def attempts(
    contents: Contents, cues: Sequence[Cue], allowed: np.ndarray | None
) -> Iterator[tuple[int, Attempt]]:
    """Every attempt, with the number of its cue."""
    recaller = contents.learned()
    plans: dict[int, Iterator[Step]] = {}
    steps = {n: (Effort.QUICK, [cue.reading]) for n, cue in enumerate(cues)}

    def following(n: int) -> Step | None:
        plan = plans.setdefault(n, contents.scale.plan(cues[n], contents.index, allowed))
        return next((step for step in plan if step[1]), None)

    while steps:
        in_doubt = set(steps)
        for effort in {effort for effort, _ in steps.values()}:
            tasks = [(n, one) for n, (own, many) in steps.items() if own == effort for one in many]
            readings = [reading for _, reading in tasks]
            altered = [reading.altered for reading in readings]
            outcomes = recaller.recall(*stacked(contents, readings), effort, allowed, altered)
            for (n, reading), outcome in zip(tasks, outcomes, strict=True):
                yield n, (attempt := Attempt(reading, effort, outcome))
                if attempt.is_final:
                    in_doubt.discard(n)
        waiting = sorted(in_doubt)
        steps = {
            n: step for n, step in zip(waiting, spread(following, waiting), strict=True) if step
        }


def stacked(contents: Contents, readings: Sequence[Reading]) -> tuple[np.ndarray, np.ndarray]:
    """The values and what is known of them, as a `Recaller` takes them."""
    values = contents.scale.to_unit(np.array([reading.values for reading in readings]))
    known = np.ones(values.shape, np.float32)
    for row, reading in enumerate(readings):
        if reading.known is not None:
            known[row] = reading.known
    return values, known


def _best(made: list[Attempt]) -> Attempt:
    looked_again = {id(one.reading) for one in made if one.effort != Effort.QUICK}
    standing = [one for one in made if one.is_final] or [
        one for one in made if one.effort != Effort.QUICK or id(one.reading) not in looked_again
    ]
    # Among weak attempts, one on a guess at the cue has to be clearly the surer.
    return max(
        standing, key=lambda one: one.outcome.confidence ** (2 if one.reading.altered else 1)
    )
