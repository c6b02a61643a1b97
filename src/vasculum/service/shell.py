"""The FastAPI application that each service starts from: probes, metrics, problems and the guard."""

import secrets
from collections.abc import Awaitable, Callable
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.types import Lifespan

from vasculum.errors import Unauthorized
from vasculum.service.guard import Authenticate, Guard, credential
from vasculum.service.problems import PROBLEM_JSON, Problem, answer_with_problems
from vasculum.service.tracing import Tracing
from vasculum.settings import Settings


def create_service(
    name: str,
    settings: Settings,
    lifespan: Lifespan[FastAPI],
    check_ready: Callable[[], Awaitable[None]] | None = None,
    authenticate: Authenticate | None = None,
    is_open: Callable[[str], bool] = "/openapi.json".__eq__,
) -> FastAPI:
    """Models and stores belong in `lifespan`, so that the OpenAPI document can be made without them.

    `check_ready` raises Unavailable. Without `authenticate`, only the cluster's token is accepted.
    """
    problem = {"description": "Problem", "content": {PROBLEM_JSON: {"schema": Problem.model_json_schema()}}}
    app = FastAPI(
        title=f"Vasculum {name}",
        version=version("vasculum"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's pages load their scripts from a CDN
        redoc_url=None,
        responses={"4XX": problem, "5XX": problem},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings = settings
    answer_with_problems(app)
    app.add_middleware(Guard, settings, authenticate or _cluster_token_check(settings), is_open)
    app.add_middleware(Tracing)

    @app.get("/healthz", tags=["service"])
    async def alive() -> dict[str, str]:
        return {"status": "alive"}

    @app.get("/readyz", tags=["service"])
    async def ready() -> dict[str, str]:
        if check_ready:
            await check_ready()
        return {"status": "ready"}

    @app.get("/metrics", tags=["service"], response_class=PlainTextResponse)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return app


def _cluster_token_check(settings: Settings) -> Authenticate:
    async def check(request: Request) -> None:
        token = settings.cluster_token
        if not token or not secrets.compare_digest(credential(request).encode(), token.get_secret_value().encode()):
            raise Unauthorized("This service accepts only the cluster's token (VASCULUM_CLUSTER_TOKEN).")

    return check
