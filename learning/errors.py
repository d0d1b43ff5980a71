"""What `learning` raises."""

from collections.abc import Mapping


class LearningError(ValueError):
    """An argument cannot be used. The message names it and the cure."""


class CapacityError(LearningError):
    """The rule cannot hold these patterns."""


def look_up[T](what: str, name: str, registry: Mapping[str, T]) -> T:
    if not isinstance(name, str) or name not in registry:
        raise LearningError(f"there is no {what} {name!r}; choose one of {', '.join(registry)}")
    return registry[name]
