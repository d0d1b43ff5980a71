"""A bank's saved settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from learning import Algebra, BankRule, Encoding, LearningError
from memory_service import limits
from memory_service.constraints import Constraint, checked
from memory_service.errors import InvalidInput, TooLarge
from memory_service.labels import checked_id, first_repeat

#: For each kind of bank, how many axes its shape may have.
_SHAPES = {
    "image": ((2, 3), "(height, width) or (height, width, channels)"),
    "vector": ((1,), "(length,)"),
    "code": ((1, 2), "(bits,) or (rows, columns)"),
    "patch": ((3,), "no shape"),
}


@dataclass(frozen=True)
class Settings:
    kind: str
    rule: str
    #: None until the first pattern chooses it.
    encoding: str | None
    #: (length,) or (height, width, channels). Until the first pattern, it may be None, or lack
    #: the channels.
    shape: tuple[int, ...] | None
    columns: tuple[str, ...] | None
    constraints: list[Constraint] | None = None

    @classmethod
    def chosen(
        cls,
        kind: str,
        rule: str | None,
        encoding: str | None,
        shape: int | Sequence[int] | None,
        columns: Sequence[str] | None,
        constraints: Any = None,
    ) -> Settings:
        """Settings from a user's options, checked."""
        if kind not in list(_SHAPES):
            raise InvalidInput(f"there is no kind {kind!r}; choose one of {', '.join(_SHAPES)}")
        if kind == "patch":
            if rule not in (None, "projection") or any(
                option is not None for option in (encoding, shape, columns, constraints)
            ):
                raise InvalidInput("a patch bank chooses its own settings; give only its kind")
            return cls(kind, "projection", "linear", None, None)
        two_valued = kind == "code" or encoding == "bipolar"
        rule = rule or ("multiplicative" if two_valued else "exponential")
        try:
            BankRule.named(rule)
            if encoding is not None:
                Encoding.named(encoding)
        except LearningError as error:
            raise InvalidInput(str(error)) from None
        if rule == "multiplicative":
            encoding = encoding or "bipolar"
        if (rule == "multiplicative") != (encoding == "bipolar") or (
            two_valued and rule != "multiplicative"
        ):
            raise InvalidInput(
                f"the {rule} rule and the {encoding or 'default'} encoding do not suit {kind}s; "
                "use multiplicative and bipolar together, and always for a code"
            )
        names = None if columns is None else _checked_columns(kind, columns)
        sizes = None if shape is None else _checked_shape(kind, shape)
        if kind == "code":
            constraints, sizes = checked(constraints, sizes)
            return cls(kind, rule, encoding, sizes, None, constraints)
        if constraints is not None:
            raise InvalidInput(f"{kind}s have no constraints; leave them out, or make a code bank")
        if names and sizes not in (None, (len(names),)):
            raise InvalidInput(
                f"shape {shape} does not fit {len(names)} columns; give only the columns"
            )
        settings = cls(kind, rule, encoding, (len(names),) if names else sizes, names)
        if settings.shape and settings.fixed:
            return settings.with_shape(settings.shape)
        return settings

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Settings:
        shape, columns = (saved[key] and tuple(saved[key]) for key in ("shape", "columns"))
        return cls(
            saved["kind"], saved["rule"], saved["encoding"], shape, columns, saved["constraints"]
        )

    def to_json(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in vars(self).items()}

    @property
    def fixed(self) -> bool:
        """Whether the first pattern has nothing left to choose."""
        return self.shape is not None and (self.kind != "image" or len(self.shape) == 3)

    @property
    def channels(self) -> int:
        return self.shape[2] if self.shape and len(self.shape) == 3 else 1

    @property
    def public_shape(self) -> tuple[int, ...] | None:
        """The shape as users see arrays: a grey image has no axis of channels."""
        return self.shape[:2] if self.shape and self.channels == 1 else self.shape

    def with_shape(self, shape: tuple[int, ...]) -> Settings:
        """Fix the shape, and with it the default encoding."""
        channels = shape[2] if len(shape) == 3 else 1
        default = "complex" if channels == 1 else "quaternion" if channels <= 3 else "octonion"
        shape = _checked_shape(self.kind, shape)
        return replace(self, encoding=self.encoding or default, shape=shape)

    @property
    def algebra(self) -> Algebra:
        return Algebra.named(Encoding.named(self.encoding or "complex").algebra)

    @property
    def neurons(self) -> int | None:
        if not (self.fixed and self.shape and self.encoding):
            return None
        return Encoding.named(self.encoding, self.channels).neurons(math.prod(self.shape))

    @property
    def capacity(self) -> int | None:
        """The most patterns that the rule takes; None if there is no limit, or no shape yet."""
        if self.kind == "patch":
            return None
        return self.neurons and BankRule.named(self.rule).capacity(self.algebra, self.neurons)


def _checked_shape(kind: str, shape: Any) -> tuple[int, ...]:
    sizes: tuple[Any, ...] = tuple(shape) if isinstance(shape, Sequence) else (shape,)
    positive = all(isinstance(size, Integral) and int(size) > 0 for size in sizes)
    axes, form = _SHAPES[kind]
    if not positive or len(sizes) not in axes:
        raise InvalidInput(f"shape {shape!r:.60} does not suit {kind}s; give {form}, each above 0")
    sizes = tuple(map(int, sizes))
    if math.prod(sizes) > limits.WORKING_VALUES:
        raise TooLarge(
            f"shape {sizes} is over {limits.WORKING_VALUES:,} values; give a smaller one"
        )
    return sizes


def _checked_columns(kind: str, columns: Sequence[str]) -> tuple[str, ...]:
    if kind != "vector":
        raise InvalidInput(f"{kind}s have no columns; leave them out, or make a vector bank")
    if isinstance(columns, str) or not len(columns):
        raise InvalidInput(f"columns {columns!r:.60} name nothing; give a list of names")
    try:
        names = tuple(map(checked_id, columns))
    except InvalidInput:
        raise InvalidInput("a column's name is empty or not text; give each a name") from None
    if repeat := first_repeat(names):
        raise InvalidInput(f"column {repeat!r} is named twice; give each a name of its own")
    return names
