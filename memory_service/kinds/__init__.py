"""What differs between the kinds of bank."""

from memory_service.kinds.bits import BitImageKind, BitVectorKind
from memory_service.kinds.image import ImageKind
from memory_service.kinds.kind import Cue, Given, Kind, Reading, Scale, Step
from memory_service.kinds.patch import PatchKind
from memory_service.kinds.vector import VectorKind
from memory_service.settings import Settings

__all__ = ["Cue", "Given", "ImageKind", "Kind", "Reading", "Scale", "Step", "kind_of"]

_KINDS: dict[str, type[Kind]] = {
    "image": ImageKind,
    "vector": VectorKind,
    "code": VectorKind,
    "patch": PatchKind,
}
_BIT_KINDS: dict[str, type[Kind]] = {**_KINDS, "image": BitImageKind, "vector": BitVectorKind}


def kind_of(settings: Settings) -> Kind:
    kinds = _BIT_KINDS if settings.rule == "multiplicative" else _KINDS
    return kinds[settings.kind](settings)
