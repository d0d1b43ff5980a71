"""memory-service serve"""

import os
import socket
from typing import Annotated

import typer

from memory_service.cli import options
from memory_service.cli.terminal import say
from memory_service.errors import InvalidInput, MemoryServiceError


def serve(
    host: Annotated[str, typer.Option(help="A loopback address.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Serve the HTTP API to this machine."""
    import uvicorn

    from memory_service.http import create_app
    from memory_service.http.access import is_loopback
    from memory_service.store import Store

    if not is_loopback(host):
        raise InvalidInput(
            f"--host {host} would let anyone on the network read and delete the banks; "
            "use 127.0.0.1"
        )
    ipv6 = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET
        )
    except OSError as error:
        raise MemoryServiceError(
            f"cannot listen on {host} port {port} ({os.strerror(error.errno or 0)}); "
            "choose another --port"
        ) from None
    with listener, Store(db) as store:
        address = f"http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}"
        say(f"Serving {db} at {address} (the API is described at {address}/docs)")
        uvicorn.Server(uvicorn.Config(create_app(store), log_level="warning")).run([listener])
