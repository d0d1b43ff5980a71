"""Routes for the patterns of a bank."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response

from memory_service import arrays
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

router = APIRouter(prefix="/{bank}/patterns", tags=["patterns"])


@router.put("/{id:path}", openapi_extra=described(models.NewPattern, "image/*", NPY))
def put_pattern(store: Banks, bank: str, id: str, body: Body) -> models.Id:
    """Store or replace one pattern. The answer comes after the commit."""
    if body.is_json:
        pattern = body.parsed(models.NewPattern)
        store.bank(bank).add([pattern.values], [id], [pattern.metadata])
    else:
        store.bank(bank).add([body.file()], [id])
    return models.Id(id=id)


@router.post("", openapi_extra=described(models.NewPatterns, NPY))
def add_patterns(
    store: Banks,
    bank: str,
    body: Body,
    id: Annotated[list[str] | None, Query(description="The ids of a stack or of files.")] = None,
) -> models.Ids:
    """Store several patterns: all of them, or none. A file's id is its name."""
    add = store.bank(bank).add
    if body.is_json:
        if id:
            raise InvalidInput("?id= is for files and stacks; in JSON give each pattern its id")
        given = body.parsed(models.NewPatterns).patterns
        ids = add([p.values for p in given], [p.id for p in given], [p.metadata for p in given])
    elif body.parts is None:
        ids = add(body.stack(), id)
    else:
        ids = add([p.data for p in body.parts], id or [p.filename or None for p in body.parts])
    return models.Ids(ids=ids)


@router.get("", response_model=models.Page)
def list_patterns(
    store: Banks,
    bank: str,
    cursor: Annotated[str | None, Query(description="`next` of the page before.")] = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
) -> Any:
    rows = store.bank(bank).page(cursor, limit + 1)
    patterns = [{"id": id, "metadata": metadata} for id, metadata in rows[:limit]]
    return {"patterns": patterns, "next": rows[limit - 1][0] if len(rows) > limit else None}


@router.get("/{id:path}", response_model=models.Pattern)
def get_pattern(
    store: Banks, bank: str, id: str, accept: Annotated[str, Header(include_in_schema=False)] = ""
) -> Response:
    """The original: by default its file if it came from one, else JSON; npy or PNG on `Accept`."""
    pattern = (owner := store.bank(bank)).get(id)
    offered = [pattern.media_type or JSON, JSON, NPY] + [PNG] * (owner.kind in ("image", "patch"))
    media_type = preferred(accept, offered)
    if media_type == pattern.media_type:
        return Response(pattern.file, media_type=media_type)
    if media_type == JSON:
        values = {"dtype": pattern.values.dtype.name, "values": pattern.values.tolist()}
        return json_response({"id": id, "metadata": pattern.metadata, **values})
    data = pattern.to_png() if media_type == PNG else arrays.to_npy(pattern.values)
    return Response(data, media_type=media_type)


@router.delete("/{id:path}", status_code=204)
def delete_pattern(store: Banks, bank: str, id: str) -> None:
    if not store.bank(bank).delete([id]):
        store.bank(bank).get(id)  # raises NotFound
