"""Routes for recall and repair."""

from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

from fastapi import APIRouter, Header, Query, Response

from memory_service import filters
from memory_service.bank import DEFAULT_LIMIT
from memory_service.errors import InvalidInput
from memory_service.http import models
from memory_service.http.bodies import (
    JSON,
    NPY,
    PNG,
    Banks,
    Body,
    Received,
    described,
    json_response,
    preferred,
)
from memory_service.http.problems import problem
from memory_service.results import ARRAYS, Result

router = APIRouter(prefix="/{bank}", tags=["recall"])

Include = Annotated[str, Query(description="Arrays to send too: `pattern,state,damage`.")]
Limit = Annotated[int, Query(description="How many candidates to report.")]
Where = Annotated[str | None, Query(description="A filter on metadata, as JSON.")]


@router.post(
    "/recall", response_model=models.Result, openapi_extra=described(models.Query, "image/*", NPY)
)
def recall(
    store: Banks,
    bank: str,
    body: Body,
    include: Include = "",
    limit: Limit = DEFAULT_LIMIT,
    where: Where = None,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """Find the original of a cue. In a form, a file in the field `mask` is its mask.

    With `Accept: image/png` the answer is the original itself, or 404 if none is recalled.
    """
    owner, arrays, asked = store.bank(bank), _arrays(include), one_cue(body, where)
    [result] = owner.recall_many(asked.cues, asked.masks, where=asked.where, limit=limit)
    if owner.kind == "image" and preferred(accept, [JSON, PNG]) == PNG:
        return _picture(result)
    return json_response(result.to_json(arrays))


@router.post(
    "/recall/batch", response_model=models.Results, openapi_extra=described(models.Queries, NPY)
)
def recall_batch(
    store: Banks,
    bank: str,
    body: Body,
    include: Include = "",
    limit: Limit = DEFAULT_LIMIT,
    where: Where = None,
) -> Response:
    """Recall several cues, in order. In a form, give each a `mask` file, or none of them."""
    owner, arrays, asked = store.bank(bank), _arrays(include), _several(body, where)
    results = owner.recall_many(asked.cues, asked.masks, where=asked.where, limit=limit)
    return json_response({"results": [result.to_json(arrays) for result in results]})


@router.post("/repair", response_model=models.Repair, openapi_extra=described(models.Query, NPY))
def repair(store: Banks, bank: str, body: Body, where: Where = None) -> Response:
    """Fill the missing (`null`) and faulty values of a vector that is like the stored ones."""
    owner, asked = store.bank(bank), one_cue(body, where)
    [result] = owner.repair_many(asked.cues, asked.masks, where=asked.where)
    return json_response(result.to_json())


@router.post(
    "/repair/batch", response_model=models.Repairs, openapi_extra=described(models.Queries, NPY)
)
def repair_batch(store: Banks, bank: str, body: Body, where: Where = None) -> Response:
    """Repair several vectors, in order."""
    owner, asked = store.bank(bank), _several(body, where)
    results = owner.repair_many(asked.cues, asked.masks, where=asked.where)
    return json_response({"results": [result.to_json() for result in results]})


class Asked(NamedTuple):
    cues: Any
    masks: list[Any] | None
    where: Any


def one_cue(body: Received, where: str | None) -> Asked:
    if not body.is_json:
        return Asked([body.file()], body.masks() or None, _filter(where))
    query = body.parsed(models.Query)
    return Asked([query.values], [query.mask], _filter(where, query.where))


def _several(body: Received, where: str | None) -> Asked:
    if not body.is_json:
        cues = body.stack() if body.parts is None else [part.data for part in body.files()]
        return Asked(cues, body.masks() or None, _filter(where))
    queries = body.parsed(models.Queries)
    values, masks = [cue.values for cue in queries.cues], [cue.mask for cue in queries.cues]
    return Asked(values, masks, _filter(where, queries.where))


def _filter(in_query: str | None, in_body: Any = None) -> Any:
    if in_query is None:
        return in_body
    if in_body is not None:
        raise InvalidInput("where is in both the address and the body; give it once")
    return filters.parsed(in_query)


def _arrays(include: str) -> tuple[str, ...]:
    names = tuple(include.replace(",", " ").split())
    if not set(names) <= set(ARRAYS):
        raise InvalidInput(f"include={include:.60} is not known; use {', '.join(ARRAYS)}")
    return names


def _picture(result: Result) -> Response:
    if result.original is None:
        detail = f"the answer is {result.status}, so there is no picture; see the candidates"
        return problem(404, detail, result=result.to_json())
    headers = {
        "X-Pattern-Id": quote(result.original.id),
        "X-Confidence": f"{result.confidence:.4f}",
    }
    return Response(result.original.to_png(), headers=headers, media_type=PNG)
