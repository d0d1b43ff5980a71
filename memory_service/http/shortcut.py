"""Small, easy recalls are answered on the event loop.

Routing one and handing it to a thread takes longer than the recall. Any other request, and any
that fails, goes on to the routes untouched.
"""

import re
from contextlib import suppress

from pydantic import ValidationError
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory_service import arrays
from memory_service.errors import MemoryServiceError
from memory_service.http.bodies import MULTIPART, Received, content_type, json_response
from memory_service.http.recall import one_cue
from memory_service.results import Result
from memory_service.store import Store

_RECALL = re.compile("/v1/banks/([^/]+)/recall")
_SMALL = 2**16


class Shortcut:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app, self._store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_plain = scope.get("method") == "POST" and not scope["query_string"]
        route = _RECALL.fullmatch(scope["path"]) if is_plain else None
        if not route or not _is_small(headers := Headers(scope=scope)):
            return await self._app(scope, receive, send)
        data = await Request(scope, receive).body()
        if result := self._answer(route[1], Received.of(headers, data)):
            return await json_response(result.to_json())(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": data}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, again, send)

    def _answer(self, bank: str, body: Received) -> Result | None:
        # A small image file may unpack to a huge one.
        if body.is_json or body.data.startswith(arrays.NPY_MAGIC):
            with suppress(MemoryServiceError, ValidationError):
                cues, masks, where = one_cue(body, None)
                return None if where else self._store.bank(bank).recall_at_once(cues, masks)
        return None


def _is_small(headers: Headers) -> bool:
    is_other = "image/" in headers.get("accept", "").lower() or content_type(headers) == MULTIPART
    return not is_other and 0 < int(headers.get("content-length", 0)) <= _SMALL
