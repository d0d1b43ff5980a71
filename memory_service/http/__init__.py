"""The HTTP API. Routes parse, call a `Store` or a `Bank`, and present."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from memory_service.http import banks, denoise, patterns, problems, recall
from memory_service.http.access import Gate
from memory_service.http.models import Problem
from memory_service.http.shortcut import Shortcut
from memory_service.store import Store


def create_app(store: Store) -> FastAPI:
    app = FastAPI(
        title="memory-service",
        version=version("memory-service"),
        summary="Store images and vectors, and recall them from damaged copies.",
        responses={"4XX": {"model": Problem, "description": "An RFC 9457 problem document"}},
        redoc_url=None,
    )
    app.state.store = store
    app.add_middleware(Shortcut, store=store)
    app.add_middleware(Gate)  # the last to be added comes first
    problems.install(app)
    for routes in recall, patterns, banks:
        app.include_router(routes.router, prefix="/v1/banks")
    app.include_router(denoise.router)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("/docs")

    return app
