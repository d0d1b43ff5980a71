"""Errors as RFC 9457 problem documents."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from memory_service import errors

_STATUSES = {
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.BankFull: 422,
    errors.NotFound: 404,
    errors.AlreadyExists: 409,
    errors.StorageError: 503,
}


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **more: Any
) -> Response:
    document = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail, **more}
    body = json.dumps({"type": "about:blank", **document})
    return Response(body, status, headers, "application/problem+json")


def install(app: FastAPI) -> None:
    for kind in _STATUSES:
        app.add_exception_handler(kind, _of_the_product)
    app.exception_handler(RequestValidationError)(_of_validation)
    app.exception_handler(ValidationError)(_of_validation)
    app.exception_handler(HTTPException)(_of_the_framework)


async def _of_the_product(request: Request, error: Exception) -> Response:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return problem(status, str(error))


async def _of_validation(request: Request, error: RequestValidationError) -> Response:
    """Names the field, without echoing the input as the default handler does."""
    first = error.errors()[0]
    # Alternatives of a union appear in the location as their types, such as "list[any]".
    path = [
        str(part)
        for part in first["loc"]
        if "[" not in str(part) and part not in ("query", "str", "int")
    ]
    field = ".".join(path)[:200] or "the body"
    messages = {"extra_forbidden": "there is no such field", "missing": "it is required"}
    reason = messages.get(first["type"], first["msg"][0].lower() + first["msg"][1:])
    return problem(422, f"{field}: {reason}; /docs shows the form of this request", field=field)


async def _of_the_framework(request: Request, error: HTTPException) -> Response:
    detail = error.detail
    if error.status_code in (404, 405):
        detail = f"there is no route {request.method} {request.url.path:.200}; /docs lists them"
    return problem(error.status_code, detail, error.headers)
