"""Patch banks: clean examples, which are learned from at their own size."""

import numpy as np

from learning.denoising.patches import SIDE
from memory_service import pixels
from memory_service.errors import Unusable
from memory_service.kinds.image import ImageKind
from memory_service.kinds.kind import Given

_MOST_CHANNELS = 14  # two octonion neurons a pixel


class PatchKind(ImageKind):
    def shape_for(self, first: Given) -> tuple[int, ...]:
        channels = first.values[0, 0].size
        if channels > _MOST_CHANNELS:
            raise Unusable(
                f"has {channels} channels, and a patch bank takes up to {_MOST_CHANNELS}; "
                "store its channels as grey examples"
            )
        return SIDE, SIDE, channels - (channels in (2, 4))

    def example(self, values: np.ndarray) -> tuple[np.ndarray, float]:
        """The image with the bank's channels, and the width of its range."""
        values, channels = np.atleast_3d(values), self._shape[2]
        if values.shape[2] == channels and values.dtype != bool:
            return values, pixels.white_of(values.dtype)
        return pixels.with_channels(pixels.to_unit(values), channels), 1

    def working(self, values: np.ndarray) -> np.ndarray:
        if min(values.shape[:2]) < SIDE:
            raise Unusable(f"is smaller than a patch of {SIDE} x {SIDE}; give a larger image")
        self.example(values[:1, :1])  # checks the channels
        return np.zeros(1, np.uint8)  # nothing is compared, so no copy is needed
