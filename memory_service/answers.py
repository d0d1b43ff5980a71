"""From cues to results, at one revision of a bank."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from memory_service import pixels
from memory_service.contents import Contents
from memory_service.kinds import Cue, Reading, Scale
from memory_service.labels import metadata_value
from memory_service.results import Candidate, Pattern, Result
from memory_service.search import Attempt, search, stacked
from memory_service.twins import may_be_a_twin, told_apart
from storage import StoredPattern

#: Gives those of some patterns that are still stored, by id.
Originals = Callable[[Sequence[str]], dict[str, StoredPattern]]


class _Overtaken(Exception):
    """A pattern has been deleted or replaced since the revision that is being searched."""


def pattern_of(stored: StoredPattern) -> Pattern:
    return Pattern(stored.id, metadata_value(stored.metadata), stored.original)


def answers(
    contents: Contents,
    cues: Sequence[Cue],
    allowed: np.ndarray | None,
    limit: int,
    originals: Originals,
    attempts: Sequence[Attempt] = (),
) -> list[Result | None]:
    """None for a cue whose answer a write has overtaken, and which must be asked again."""
    kind = contents.settings.kind
    if not len(contents) or (allowed is not None and not allowed.any()):
        return [Result("unknown", 0.0, [], None, None, None, 0, [], None, kind) for _ in cues]

    def current(id: str, stored: dict[str, StoredPattern]) -> Pattern:
        if id not in stored or stored[id].revision > contents.revision:
            raise _Overtaken
        return pattern_of(stored[id])

    def values_of(position: int) -> np.ndarray:
        id = contents.ids[position]
        return current(id, originals([id])).values

    attempts = attempts or search(contents, cues, allowed)
    recalled = [one.outcome.candidates[0] for one in attempts if one.outcome.status == "recalled"]
    stored = originals(contents.ids[recalled].tolist()) if recalled else {}
    results: list[Result | None] = []
    for cue, attempt in zip(cues, attempts, strict=True):
        try:
            if may_be_a_twin(attempt.outcome):
                attempt = told_apart(contents, cue, attempt, allowed, values_of)
            reading, _, outcome = attempt
            status, id = outcome.status, contents.ids[outcome.candidates[0]]
            original = None
            if status == "recalled":
                original = current(id, stored if id in stored else originals([id]))
        except _Overtaken:
            results.append(None)
            continue
        state = partial(contents.scale.from_state, outcome.state, cue.dtype, reading)
        damage = partial(_damage, contents.scale, outcome.state, outcome.trust, reading)
        candidates, energy = _candidates(contents, attempt, allowed, limit), outcome.energy
        run = len(energy) - 1, energy, outcome.stopped
        found = status, outcome.confidence, candidates, original
        results.append(Result(*found, state, damage, *run, kind))
    return results


def _candidates(
    contents: Contents, attempt: Attempt, allowed: np.ndarray | None, limit: int
) -> list[Candidate]:
    positions, similarities = attempt.outcome.candidates, attempt.outcome.similarities
    if len(positions) < min(limit, len(contents)):
        cue = stacked(contents, [attempt.reading])
        more = contents.learned().more_candidates(*cue, allowed, limit)
        others = sorted((n for n in more if n not in positions), key=lambda n: -more[n])
        similarities = similarities + [min(more[n], similarities[-1]) for n in others]
        positions = positions + others
    candidates = list(map(Candidate, contents.ids[positions], similarities, strict=True))
    if len(candidates) > 1 and attempt.outcome.status == "ambiguous":  # duplicates go by their ids
        candidates.sort(key=lambda one: (-one.similarity, one.id if one.similarity else ""))
    return candidates[:limit]


def _damage(scale: Scale, state: np.ndarray, trust: np.ndarray, reading: Reading) -> np.ndarray:
    # A value that a cue repeats proves nothing, but where the pattern has it too, it is no damage.
    agrees = np.abs(scale.to_unit(reading.values[None])[0] - pixels.to_unit(state)) < 1e-4
    agrees &= reading.known is None or reading.known
    trust = np.maximum(pixels.to_unit(trust), agrees).reshape(scale.layout.shape)
    if reading.undo:
        trust = reading.undo(trust, pixels.to_unit(state))
    return 1 - (trust.mean(axis=2) if scale.layout.is_picture else trust)
