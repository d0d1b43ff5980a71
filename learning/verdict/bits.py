"""What a damaged copy of a pattern of bits looks like: its errors fall anywhere alike."""

import numpy as np

from learning.verdict.lines import LEAD


def bit_strains(
    cue: np.ndarray, known: np.ndarray, shortlist: np.ndarray, patterns: int
) -> tuple[float, np.ndarray]:
    """The strain of being foreign, and the pattern's lead over each rival in nats."""
    from scipy.special import rel_entr  # slow to import

    pattern = shortlist[0] > 0.5
    votes = (2 * cue.clip(0, 1).astype(np.float64) - 1) * known
    weights = np.abs(votes)
    errors = weights * ((votes > 0) != pattern)
    differing = (shortlist[1:] > 0.5) != pattern
    if not weights.any():
        return np.inf, np.zeros(len(differing))
    leads = differing @ (weights - 2 * errors)
    if not errors.any() and np.all(weights == 1):  # the pattern itself
        return 0, np.where(leads > 0, 100.0, 0)

    def rate(where: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share of errors, and how many whole votes it is worth."""
        total = where @ weights + 1e-9
        return where @ errors / total, total**2 / (where @ weights**2 + 1e-9)

    share, count = rate(known)
    # Chernoff's bound on the chance that some pattern fits a random cue this well.
    surprise = count * (rel_entr(share, 0.5) + rel_entr(1 - share, 0.5)) * (share < 0.5)
    chance = (np.log(patterns) + LEAD) / max(surprise, 1e-9)

    # A relative's errors gather where patterns differ, or on the rarer of the two values.
    contested = differing.any(axis=0)
    places = np.vstack([contested, pattern, ~pattern, differing])
    (inside, within), (outside, without) = rate(places), rate(~places)
    spread = np.sqrt(max(share, 1 / count) * (1 - share) * (1 / within + 1 / without))
    limits = np.where(np.arange(len(places)) < 3, 3.2, 4.0) * spread + 0.01
    gathering = np.max((inside - outside) / limits)

    wrong = np.clip(share, 0.1 / count, 0.49)
    return max(chance, gathering), leads * np.log((1 - wrong) / wrong)
