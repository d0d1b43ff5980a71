"""What one run of a bank's network comes to."""

from typing import Literal, NamedTuple

import numpy as np

from learning.dynamics import Stop

Status = Literal["recalled", "ambiguous", "unknown"]

#: The chance from which an answer is given.
SURE = 0.9


def as_state(values: np.ndarray) -> np.ndarray:
    return (values.clip(0, 1) * np.float32(65535) + np.float32(0.5)).astype(np.uint16)


class Outcome(NamedTuple):
    #: The chance that the first candidate is the cue's source, and that any stored pattern is.
    confidence: float
    familiarity: float
    #: Whether the first candidate equals the cue.
    exact: bool
    #: Whether they are known to differ by plain noise, with no outliers.
    noise_alone: bool
    #: Positions, best first, and the share of the cue's information that each explains.
    candidates: list[int]
    similarities: list[float]
    #: The settled state, decoded to uint16.
    state: np.ndarray
    #: For each value, as uint8: how far its neuron was trusted.
    trust: np.ndarray
    energy: list[float]
    stopped: Stop
    #: What the judge saw.
    signs: np.ndarray

    @property
    def status(self) -> Status:
        if self.confidence >= SURE:
            return "recalled"
        return "ambiguous" if self.familiarity >= SURE else "unknown"
