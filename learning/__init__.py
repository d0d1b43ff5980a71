"""The mathematics of the memory: arrays in, arrays out."""

from learning.activations import Activation
from learning.algebras import Algebra
from learning.certificate import Certificate, Condition
from learning.denoising.denoiser import Estimate, denoise
from learning.denoising.memory import PatchMemory
from learning.dynamics import Run
from learning.encodings import Encoding
from learning.errors import CapacityError, LearningError
from learning.multiplicative.classes import Classes
from learning.multiplicative.codes import Code
from learning.multiplicative.expansions import configuration_expansion, orthogonal_expansion
from learning.multiplicative.network import MultiplicativeNetwork
from learning.multiplicative.state_sets import StateSet
from learning.network import HopfieldNetwork, make_hermitian
from learning.recaller import Outcome, Recaller
from learning.settlers import BankRule
from learning.transitions import TransitionGraph
from learning.verdict import Layout
from learning.verdict.vectors import Columns

__all__ = [
    "Activation",
    "Algebra",
    "BankRule",
    "CapacityError",
    "Certificate",
    "Classes",
    "Code",
    "Columns",
    "Condition",
    "Encoding",
    "Estimate",
    "HopfieldNetwork",
    "Layout",
    "LearningError",
    "MultiplicativeNetwork",
    "Outcome",
    "PatchMemory",
    "Recaller",
    "Run",
    "StateSet",
    "TransitionGraph",
    "configuration_expansion",
    "denoise",
    "make_hermitian",
    "orthogonal_expansion",
]
