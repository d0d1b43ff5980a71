"""What is refused before any route sees it."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory_service import limits
from memory_service.http.problems import problem

_TOO_LARGE = f"the body is over {limits.BYTES:,} bytes; send it in several requests"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Gate:
    """Refuses oversized bodies, and web pages, any of which can send requests to localhost."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (refusal := _refusal(Headers(scope=scope))):
            return await problem(*refusal)(scope, receive, send)
        received = 0

        async def counted() -> Message:  # a chunked body declares no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        return await self._app(scope, counted, send)


def _refusal(headers: Headers) -> tuple[int, str] | None:
    host = headers.get("host", "localhost")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not local:
        return 403, f"Host {host!r:.80} is not this machine; use localhost or 127.0.0.1"
    if (origin := headers.get("origin")) not in (None, f"http://{host}"):
        return 403, f"pages from Origin {origin!r:.80} may not use this server; call it directly"
    if int(headers.get("content-length", 0)) > limits.BYTES:
        return 413, _TOO_LARGE
    return None
