"""A bank's certificate: that of its network, which patterns it holds, and how full it is."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np

from learning import Certificate, HopfieldNetwork
from learning.recall.confirming import holds
from learning.runtime import slices
from memory_service.contents import Contents

#: Checking a pattern is a recall. These bound the values settled, and those scanned, to a few
#: seconds' work.
_SETTLED, _SCANNED = 2**23, 2**33
_FEWEST, _MOST = 16, 1000
#: Python's own JSON reader refuses numbers of over 4,300 digits, so longer ones go as text.
_LONGEST_NUMBER = 10**4000


@dataclass(frozen=True, kw_only=True)
class BankCertificate(Certificate):
    """`fixed` says whether the network, started on each `checked` pattern, stays on it."""

    #: Every id, or in a large bank some that are evenly spread.
    checked: tuple[str, ...] = ()
    count: int
    #: The most patterns that the rule takes, or a code's number of words. None if there is no
    #: limit, or the code's groups overlap.
    capacity: int | None = field(repr=False)
    #: The share of the capacity that is used.
    used: float | None = None
    warnings: tuple[str, ...] = ()
    of_code: bool = False
    #: For a patch bank, what it has learned.
    learned: str | None = None

    def to_json(self) -> dict[str, Any]:
        fields = super().to_json()
        if self.capacity and self.capacity > _LONGEST_NUMBER:
            fields["capacity"] = str(Decimal(self.capacity))
        return fields

    def _about_patterns(self) -> list[str]:
        if self.of_code:
            if self.capacity is None:
                return ["Valid words: not counted, as groups overlap"]
            if self.capacity < 10**40:
                return [f"Valid words: {self.capacity:,}"]
            return [f"Valid words: about 10^{math.log10(self.capacity):,.1f}"]
        limit = "the rule sets no limit"
        if self.capacity:
            limit = f"{self.used:.0%} of the {self.capacity:,} that the rule takes"
        lines = [f"Patterns: {self.count:,} ({limit})"]
        if self.learned:
            lines.append(f"Learned: {self.learned}")
        if self.checked:
            lines.append(f"Held by the network: {sum(self.fixed):,} of {len(self.fixed):,} checked")
        return lines + [f"Warning: {warning}" for warning in self.warnings]


def certify(contents: Contents) -> BankCertificate:
    settings, count = contents.settings, len(contents)
    fixed: list[bool] = []
    positions = np.empty(0, int)
    if count:
        recaller, size = contents.learned(), math.prod(settings.shape or ())
        affordable = np.clip(min(_SETTLED // size, _SCANNED // (size * count)), _FEWEST, _MOST)
        alive = np.flatnonzero(contents.index.alive)
        chosen = np.linspace(0, count - 1, min(count, affordable)).round().astype(int)
        positions = alive[contents.ids[alive].argsort()[chosen]]
        for part in slices(len(positions), max(2, _SETTLED // size // 4)):
            fixed += holds(recaller, positions[part])
        network = recaller.certificate
    else:
        nothing = np.zeros((1, 1, settings.algebra.dim))
        rule = "exponential" if settings.rule == "exponential" else "hebbian"
        network = HopfieldNetwork.learn(nothing, settings.algebra, rule=rule).certificate()
    checked, capacity = tuple(contents.ids[positions]), settings.capacity
    return BankCertificate(
        network.conditions,
        fixed=tuple(fixed),
        checked=checked,
        count=count,
        capacity=capacity,
        used=count / capacity if capacity else None,
        warnings=_warnings(settings.rule, checked, fixed),
    )


def _warnings(rule: str, checked: tuple[str, ...], fixed: list[bool]) -> tuple[str, ...]:
    lost = [id for id, held in zip(checked, fixed, strict=True) if not held]
    if not lost:
        return ()
    cure = "delete near-duplicates" if rule == "exponential" else "use the exponential rule"
    return (
        f"the patterns are too alike or too many for the {rule} rule: {len(lost):,} of "
        f"{len(checked):,} checked, such as {lost[0]!r}, cannot be recalled; {cure}",
    )
