"""The JSON of requests and answers."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from learning import Condition
from learning.certificate import Guarantee
from learning.dynamics import Stop
from learning.recall.outcome import Status
from memory_service.repairing import RepairStatus

#: Nested lists of numbers, or an object keyed by the bank's columns. The bank checks the rest.
Values = list[Any] | dict[str, Any]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class NewBank(Body):
    name: str
    kind: str = "image"
    shape: list[int] | int | None = None
    encoding: str | None = None
    rule: str | None = None
    columns: list[str] | None = None
    constraints: list[Any] | dict[str, Any] | str | None = None


class NewPattern(Body):
    values: Values
    metadata: Any = None


class NamedPattern(NewPattern):
    id: str | int | None = None


class NewPatterns(Body):
    patterns: list[NamedPattern]


class Cue(Body):
    #: For a code bank, also a word such as "01?01".
    values: Values | str
    mask: list[Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_values(cls, given: Any) -> Any:
        return {"values": given} if isinstance(given, list | str) else given


class Query(Cue):
    where: dict[str, Any] | None = None


class Queries(Body):
    cues: list[Cue]
    where: dict[str, Any] | None = None


class Bank(BaseModel):
    name: str
    kind: str
    count: int
    shape: list[int] | None
    encoding: str | None
    rule: str
    columns: list[str] | None
    constraints: list[dict[str, Any]] | None


class Banks(BaseModel):
    banks: list[Bank]


class Certificate(BaseModel):
    stable: bool
    guarantee: Guarantee
    conditions: list[Condition]
    layers: list[Condition]
    checked: list[str]
    fixed: list[bool]
    count: int
    capacity: int | str | None
    used: float | None
    warnings: list[str]
    of_code: bool
    learned: str | None


class Id(BaseModel):
    id: str


class Ids(BaseModel):
    ids: list[str]


class Listed(Id):
    metadata: Any


class Page(BaseModel):
    patterns: list[Listed]
    #: The cursor of the next page, or null after the last.
    next: str | None


class Pattern(Listed):
    dtype: str
    values: list[Any]


class Candidate(Id):
    similarity: float


class Result(BaseModel):
    status: Status
    id: str | None
    metadata: Any
    confidence: float
    candidates: list[Candidate]
    pattern: list[Any] | None
    state: list[Any] | None
    damage: list[Any] | None
    sweeps: int
    energy: list[float]
    stopped: Stop | None


class Results(BaseModel):
    results: list[Result]


class Repair(BaseModel):
    status: RepairStatus
    values: list[float | None]
    changed: list[str] | list[int]


class Repairs(BaseModel):
    results: list[Repair]


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
