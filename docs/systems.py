"""Print the table of number systems that docs/systems.md holds."""

import numpy as np

from learning import Algebra, HopfieldNetwork, LearningError
from learning.activations import ACTIVATIONS
from learning.systems import SYSTEMS

FAMILIES = [
    "cayley_dickson_5",
    "clifford_0_3_conjugate",
    "clifford_3_0_reversion",
    "clifford_2_0_conjugate",
    "clifford_1_1_conjugate",
    "clifford_2_0_1_reversion",
]
FLAGS = "commutative", "associative", "real_part_associative", "positive_semi_definite"


def settling(algebra):
    for name in ACTIVATIONS:
        phases = 8 if name.endswith("sgn") else None
        try:
            network = HopfieldNetwork(np.zeros((1, 1, algebra.dim)), algebra, name, phases=phases)
        except LearningError:
            continue
        if (certificate := network.certificate()).stable:
            yield f"`{name}`" + " (in layers)" * (certificate.guarantee == "layered")


def diagonal(matrix):
    signs = "".join("0+-"[int(sign)] for sign in np.sign(np.diag(matrix)))
    return f"`{signs}`" if len(signs) <= 8 else f"`{signs[:3]}...`"


headings = [
    "system",
    "dim",
    "tau",
    "form",
    *(flag.replace("_", " ") for flag in FLAGS),
    "settles under",
]
print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
for algebra in map(Algebra.named, [*SYSTEMS, *FAMILIES]):
    cells = [
        f"`{algebra.name}`",
        str(algebra.dim),
        diagonal(algebra.involution),
        diagonal(algebra.gram),
    ]
    cells += ["yes" if getattr(algebra, flag) else "no" for flag in FLAGS]
    print(f"| {' | '.join(cells)} | {', '.join(settling(algebra)) or 'none'} |")
