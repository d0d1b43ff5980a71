"""The mathematics of the memory: arrays in, arrays out."""

from learning.activations import Activation
from learning.algebras import Algebra
from learning.certificate import Certificate, Condition
from learning.dynamics import Run
from learning.encodings import Encoding
from learning.errors import CapacityError, LearningError
from learning.network import HopfieldNetwork, make_hermitian
from learning.recaller import Outcome, Recaller
from learning.settlers import BankRule
from learning.transitions import TransitionGraph
from learning.verdict import Layout

__all__ = [
    "Activation",
    "Algebra",
    "BankRule",
    "CapacityError",
    "Certificate",
    "Condition",
    "Encoding",
    "HopfieldNetwork",
    "Layout",
    "LearningError",
    "Outcome",
    "Recaller",
    "Run",
    "TransitionGraph",
    "make_hermitian",
]
