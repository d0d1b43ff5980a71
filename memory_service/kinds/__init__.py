"""What differs between the kinds of bank."""

from memory_service.kinds.image import ImageKind
from memory_service.kinds.kind import Cue, Given, Kind, Scale
from memory_service.kinds.vector import VectorKind
from memory_service.settings import Settings

__all__ = ["Cue", "Given", "Kind", "Scale", "kind_of"]

_KINDS: dict[str, type[Kind]] = {"image": ImageKind, "vector": VectorKind}


def kind_of(settings: Settings) -> Kind:
    return _KINDS[settings.kind](settings)
