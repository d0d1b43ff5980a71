"""Whether a network is guaranteed to settle: Theorem 1 of de Castro and Valle (2020)."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from learning.activations import SIGNS, Activation
from learning.algebras import Algebra
from learning.dense import DenseWeights
from learning.factored import FactoredWeights
from learning.laws import AXIOMS, written
from learning.memory import Memory
from learning.multiplicative.terms import MultiplicativeTerms

Guarantee = Literal["theorem", "layered", "none"]

#: Learned weights are never formed whole, so their symmetry is checked among this many neurons.
_SAMPLE = 64
_HEADLINES = {
    "theorem": "Guaranteed to settle",
    "layered": "Guaranteed to settle, in layers: real parts first",
    "none": "May not settle",
}


@dataclass(frozen=True)
class Condition:
    name: str
    holds: bool
    reason: str
    #: Where it fails: the `neurons`, the `basis` elements, or a `field` with the state that is
    #: `chosen` and a `rival` that fits it at least as well.
    evidence: dict[str, Any] | None = None

    def __str__(self) -> str:
        return f"  {'yes' if self.holds else 'NO '}  {self.name}: {self.reason}"


@dataclass(frozen=True)
class Certificate:
    """If `stable`, asynchronous recall settles from any start, in any order.

    That it settles on a stored pattern is another matter, for which see `fixed`.
    """

    #: Those of Theorem 1, under which every change of state lowers the energy.
    conditions: tuple[Condition, ...]
    #: For dual numbers under a sign activation, which the theorem misses: those of settling in
    #: layers.
    layers: tuple[Condition, ...] = ()
    #: Whether each stored pattern is a fixed point. Empty for given weights.
    fixed: tuple[bool, ...] = ()

    @property
    def guarantee(self) -> Guarantee:
        if all(condition.holds for condition in self.conditions):
            return "theorem"
        return "layered" if self.layers and all(c.holds for c in self.layers) else "none"

    @property
    def stable(self) -> bool:
        return self.guarantee != "none"

    def __getitem__(self, name: str) -> Condition:
        return {condition.name: condition for condition in self.conditions + self.layers}[name]

    def __str__(self) -> str:
        lines = [_HEADLINES[self.guarantee], *map(str, self.conditions + self.layers)]
        return "\n".join(lines + self._about_patterns())

    def _about_patterns(self) -> list[str]:
        if not self.fixed:
            return []
        return [f"Fixed points: {sum(self.fixed):,} of {len(self.fixed):,} stored patterns"]

    def to_json(self) -> dict[str, Any]:
        return {"stable": self.stable, "guarantee": self.guarantee, **asdict(self)}


def certify(memory: Memory, activation: Activation) -> Certificate:
    algebra = memory.algebra
    projection = _b_projection(algebra, activation)
    layered = activation.kind == SIGNS and algebra.dual and algebra.valid
    layers = (Condition("layered", True, "the real parts of dual numbers ignore the others"),)
    if isinstance(memory, DenseWeights):
        neurons, weights = np.arange(memory.neurons), memory.matrix
        # At each neuron's own scale, so that large weights elsewhere hide no fault.
        slack = np.abs(weights).max(axis=(1, 2)) * (1e-6 if memory.dtype == np.float32 else 1e-12)
    elif isinstance(memory, FactoredWeights | MultiplicativeTerms):
        neurons = np.linspace(0, memory.neurons - 1, min(memory.neurons, _SAMPLE)).astype(int)
        weights = memory.among(neurons)
        # Sums over patterns can cancel to nothing but rounding, which tie margins measure.
        slack = np.full(len(neurons), memory.ties.max() / memory.neurons)
        slack += np.abs(weights).max() * (1e-4 if memory.dtype == np.float32 else 1e-9)
    else:
        # Its energy is concave in the state, so it needs nothing of the weights, and of the
        # algebra only a symmetric form.
        axioms = () if algebra.valid else (_involution(algebra),)
        return Certificate((*axioms, projection), layers if layered else ())

    checks = _WeightChecks(weights, neurons, memory.neurons, slack)
    conditions = (
        _involution(algebra),
        _law(algebra, "real_part_associative"),
        projection,
        checks.hermitian(algebra),
        checks.diagonal(algebra.positive_semi_definite),
    )
    if not layered:
        return Certificate(conditions)
    real = replace(checks, weights=weights[..., :1], symbol="Re w")
    symmetric = replace(real.hermitian(Algebra.named("real")), name="real_parts_symmetric")
    # The conjugate sign gives the second layer the negated weights, and so a negated diagonal.
    diagonal = real.diagonal(may_be_positive=activation.constants[0, 1] > 0)
    return Certificate(conditions, (*layers, symmetric, replace(diagonal, name="real_diagonal")))


def _law(algebra: Algebra, name: str) -> Condition:
    statement = AXIOMS[name].statement
    if found := algebra.counterexample(name):
        return Condition(name, False, f"{statement} fails: {found.text}", {"basis": found.basis})
    return Condition(name, True, f"{statement} for {algebra.name} numbers")


def _involution(algebra: Algebra) -> Condition:
    for name in AXIOMS:
        if name != "real_part_associative" and not (law := _law(algebra, name)).holds:
            return replace(law, name="reverse_involution")
    return Condition("reverse_involution", True, "tau undoes itself, reverses products, keeps Re")


def _b_projection(algebra: Algebra, activation: Activation) -> Condition:
    claim = f"the one {algebra.name} state that best fits the field"
    if activation.b_projection:
        return Condition("b_projection", True, f"{activation.name} picks {claim}")
    fields = np.random.default_rng(0).normal(size=(512, algebra.dim)).round(1)
    chosen = activation(fields, np.zeros_like(fields), ties=1e-9)
    # Without its signs an activation maximises the dot product. The nudge makes an equal win.
    plain = Activation.named("split_sign", algebra) if activation.kind == SIGNS else activation
    rivals = plain(fields @ algebra.gram.T - 1e-6 * chosen, chosen)
    leads = algebra.form(rivals - chosen, fields)
    beaten = (leads >= 0) & chosen.any(axis=1) & (np.abs(rivals - chosen).max(axis=1) > 1e-4)
    if not beaten.any():
        return Condition("b_projection", False, f"{activation.name} does not always pick {claim}")
    n = beaten.argmax()
    reason = (
        f"for the field {written(fields[n])}, {activation.name} picks {written(chosen[n])}, "
        f"but {written(rivals[n])} fits {'better' if leads[n] else 'as well'}"
    )
    found = {"field": fields[n], "chosen": chosen[n], "rival": rivals[n]}
    return Condition("b_projection", False, reason, {k: v.tolist() for k, v in found.items()})


@dataclass(frozen=True)
class _WeightChecks:
    #: Among `neurons`, which are some or all of `total`.
    weights: np.ndarray
    neurons: np.ndarray
    total: int
    #: For each neuron, the difference that is only rounding.
    slack: np.ndarray
    symbol: str = "w"

    def hermitian(self, algebra: Algebra) -> Condition:
        w, weights = self.symbol, self.weights
        mirrored = algebra.tau(weights.transpose(1, 0, 2))
        excess = np.abs(weights - mirrored).max(axis=2) - np.minimum.outer(self.slack, self.slack)
        at = np.unravel_index(excess.argmax(), excess.shape)
        if excess[at] > 0:
            i, j = self.neurons[list(at)].tolist()
            reason = (
                f"{w}[{i}, {j}] is {written(weights[at])}, but "
                f"tau({w}[{j}, {i}]) is {written(mirrored[at])}"
            )
            return Condition("hermitian", False, reason, {"neurons": (i, j)})
        count = len(self.neurons)
        scope = "for every pair" if count == self.total else f"checked among {count} neurons"
        return Condition("hermitian", True, f"{w}[i, j] equals tau({w}[j, i]), {scope}")

    def diagonal(self, may_be_positive: bool) -> Condition:
        w, diagonal, slack = self.symbol, np.diagonal(self.weights).T, self.slack
        if np.all(np.abs(diagonal).max(axis=1) <= slack):
            return Condition("diagonal", True, f"every {w}[i, i] is 0")
        allowed, demand = np.zeros_like(diagonal), "0"
        if may_be_positive:
            allowed[:, 0], demand = np.maximum(diagonal[:, 0], 0), "real and not negative"
        excess = np.abs(diagonal - allowed).max(axis=1) - slack
        if excess[i := int(excess.argmax())] > 0:
            reason = f"{w}[{i}, {i}] is {written(diagonal[i])}, but must be {demand}"
            return Condition("diagonal", False, reason, {"neurons": (i, i)})
        return Condition("diagonal", True, f"every {w}[i, i] is {demand}")
