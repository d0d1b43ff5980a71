"""Routes for recall."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Header, Query, Response

from memory_service.errors import InvalidInput
from memory_service.http import models
from memory_service.http.bodies import (
    JSON,
    NPY,
    PNG,
    Banks,
    Body,
    described,
    json_response,
    preferred,
)
from memory_service.http.problems import problem
from memory_service.results import Result

router = APIRouter(prefix="/{bank}/recall", tags=["recall"])

Include = Annotated[str, Query(description="Image arrays to send too: `pattern,state`.")]
Limit = Annotated[int, Query(description="How many candidates to report.")]


@router.post("", response_model=models.Result, openapi_extra=described(models.Cue, "image/*", NPY))
def recall(
    store: Banks,
    bank: str,
    body: Body,
    include: Include = "",
    limit: Limit = 5,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """Find the original of a cue. In a form, a file in the field `mask` is its mask.

    With `Accept: image/png` the answer is the original itself, or 404 if none is recalled.
    """
    owner, arrays = store.bank(bank), _arrays(include)
    if body.is_json:
        cue = body.parsed(models.Cue)
        result = owner.recall(cue.values, cue.mask, limit=limit)
    else:
        [result] = owner.recall_many([body.file()], body.masks() or None, limit=limit)
    if owner.kind == "image" and preferred(accept, [JSON, PNG]) == PNG:
        return _picture(result)
    return json_response(result.to_json(arrays))


@router.post("/batch", response_model=models.Results, openapi_extra=described(models.Cues, NPY))
def recall_batch(
    store: Banks, bank: str, body: Body, include: Include = "", limit: Limit = 5
) -> Response:
    """Recall several cues, in order. In a form, give each a `mask` file, or none of them."""
    many, arrays = store.bank(bank).recall_many, _arrays(include)
    if body.is_json:
        cues = body.parsed(models.Cues).cues
        results = many([cue.values for cue in cues], [cue.mask for cue in cues], limit=limit)
    elif body.parts is None:
        results = many(body.stack(), limit=limit)
    else:
        results = many([part.data for part in body.files()], body.masks() or None, limit=limit)
    return json_response({"results": [result.to_json(arrays) for result in results]})


def _arrays(include: str) -> tuple[str, ...]:
    names = tuple(include.replace(",", " ").split())
    if not set(names) <= {"pattern", "state"}:
        raise InvalidInput(f"include={include:.60} is not known; use pattern, state or both")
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
