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
from learning.recall.index import Index, Layout
from learning.recall.outcome import Outcome
from learning.recall.recaller import Recaller
from learning.recall.settlers import BankRule
from learning.recall.shortlists import Effort
from learning.transitions import TransitionGraph

__all__ = [
    "Activation",
    "Algebra",
    "BankRule",
    "CapacityError",
    "Certificate",
    "Classes",
    "Code",
    "Condition",
    "Effort",
    "Encoding",
    "Estimate",
    "HopfieldNetwork",
    "Index",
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
