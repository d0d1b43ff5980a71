"""Request bodies by their Content-Type, and answers by Accept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from fastapi import Depends, Request, Response
from pydantic import BaseModel
from pydantic_core import to_json
from starlette.datastructures import Headers, UploadFile

from memory_service import arrays, limits
from memory_service.errors import InvalidInput, about
from memory_service.store import Store

JSON, NPY, PNG = "application/json", "application/x-npy", "image/png"
MULTIPART = "multipart/form-data"


class Part(NamedTuple):
    field: str
    filename: str
    data: bytes


@dataclass(frozen=True)
class Received:
    """A body that has arrived. Parsing it is slow work, which routes do off the event loop."""

    is_json: bool
    data: bytes
    #: The files of a multipart body, and None for any other.
    parts: list[Part] | None = None

    @staticmethod
    def of(headers: Headers, data: bytes) -> Received:
        # `curl -d` calls JSON a form, and no image or npy file starts with a bracket.
        return Received(content_type(headers) == JSON or data.startswith((b"{", b"[")), data)

    def parsed[Model: BaseModel](self, model: type[Model]) -> Model:
        return model.model_validate_json(self.data)

    def files(self) -> list[Part]:
        """The files other than masks."""
        return [part for part in self.parts or [] if part.field != "mask"]

    def masks(self) -> list[bytes]:
        return [part.data for part in self.parts or [] if part.field == "mask"]

    def file(self) -> bytes:
        """The one image or npy file."""
        if self.parts is None:
            return self.data
        if len(files := self.files()) != 1:
            raise InvalidInput(f"the body has {len(files)} files; send one, or use the batch route")
        return files[0].data

    def stack(self) -> np.ndarray:
        if not self.data.startswith(arrays.NPY_MAGIC):
            raise InvalidInput(
                f"the body is not a batch; send {JSON}, an {NPY} stack, or files as {MULTIPART}"
            )
        with about("the body"):
            return arrays.from_npy(self.data)


def content_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


async def _receive(request: Request) -> Received:
    if content_type(request.headers) != MULTIPART:
        return Received.of(request.headers, await request.body())
    parts = []
    async with request.form(max_files=limits.FILES_A_REQUEST) as form:
        for field, file in form.multi_items():
            if not isinstance(file, UploadFile):
                raise InvalidInput(f"form field {field!r:.60} is not a file; send only files")
            parts.append(Part(field, file.filename or "", await file.read()))
    return Received(False, b"", parts)


async def _store(request: Request) -> Store:
    return request.app.state.store


Body = Annotated[Received, Depends(_receive)]
Banks = Annotated[Store, Depends(_store)]


def described(model: type[BaseModel], *files: str) -> dict[str, Any]:
    """OpenAPI for a body that is the model's JSON, or else files of these media types."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})
    for field in schema["properties"].values():  # references would not resolve in the document
        if reference := field.get("items", {}).get("$ref"):
            field["items"] = definitions[reference.rpartition("/")[2]]
    binary = {"type": "string", "format": "binary"}
    content = {JSON: {"schema": schema}, **{media_type: {"schema": binary} for media_type in files}}
    if files:
        form = {"file": {"type": "array", "items": binary}}
        content[MULTIPART] = {"schema": {"type": "object", "properties": form}}
    return {"requestBody": {"required": True, "content": content}}


def json_response(value: Any) -> Response:
    """Skips the validation of what is already right, which is slow for arrays."""
    return Response(to_json(value), media_type=JSON)


def preferred(accept: str, offered: Sequence[str]) -> str:
    """The offered media type that an Accept header likes best; the first among equals."""
    liking = {}
    for entry in accept.lower().replace(" ", "").split(","):
        pattern, _, weight = entry.partition(";q=")
        try:
            liking[pattern.partition(";")[0]] = float(weight or 1)
        except ValueError:
            continue

    def rank(media_type: str) -> tuple[float, int]:
        patterns = media_type, media_type.partition("/")[0] + "/*", "*/*"
        return next(((liking[p], -n) for n, p in enumerate(patterns) if p in liking), (0, 0))

    return max(offered, key=rank)
