"""The routes, and their OpenAPI document."""

import asyncio
import logging
import traceback
from collections.abc import Coroutine
from hmac import compare_digest
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from jinja2 import Template
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ..extractor import Extractor
from .bodies import Refusal, read_body
from .schema import Extraction, Failure, Keyphrase
from .service import Service

HERE = Path(__file__).parent
PAGE_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
FAILURES = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    408: "The body was too slow to arrive.",
    413: "The body is over the limit.",
    422: "An input or an option is wrong.",
    503: "The queue is full.",
}

logger = logging.getLogger(__name__)


def make_app(extractor: Extractor, *, max_bytes: int, max_queue: int, token: str | None = None) -> FastAPI:
    service = Service(extractor, max_queue)
    # FastAPI's own /docs would load its scripts from another site, and show them what is typed there.
    app = FastAPIOffline(title="hybridmatch", version=version("hybridmatch"), redoc_url=None)

    @app.post(
        "/extract",
        response_model=list[Keyphrase] | list[list[Keyphrase]],
        response_description="For a text, its records, best first. For a list, a list of those.",
        responses={status: {"model": Failure, "description": meaning} for status, meaning in FAILURES.items()},
    )
    async def extract(request: Request) -> Response:
        """The keyphrases of a text, or of each text of a list. Offsets count Unicode code points."""
        if token is not None:
            _check_token(request, token)
        try:
            with service.places.taken():
                body = await read_body(request, max_bytes)
                return Response(await _while_connected(request, service.answer(body)), media_type="application/json")
        except ClientDisconnect:
            return Response(status_code=400)
        except HTTPException:
            raise
        except Exception as error:
            frames = "".join(traceback.format_tb(error.__traceback__))  # not its message, which may quote the text
            logger.error("%s in a request:\n%s", type(error).__name__, frames)
            raise HTTPException(500, f"Extraction failed with {type(error).__name__}.") from None

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, however busy it is. It needs no token."""
        return {"status": "ok"}

    template = Template((HERE / "page.html").read_text(encoding="utf-8"), autoescape=True)
    page = template.render(styles=extractor.reader.checkpoint.config["styles"], needs_token=token is not None)

    @app.get("/", include_in_schema=False)
    async def try_it() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": PAGE_POLICY})

    @app.exception_handler(HTTPException)
    async def refuse(request: Request, error: HTTPException) -> Response:
        return Refusal(request, error)

    app.mount("/static", StaticFiles(directory=HERE / "static"))
    _document_request(app.openapi(), token is not None)
    return app


def _document_request(document: dict[str, Any], needs_token: bool) -> None:
    """FastAPI would read a declared body before the token and the queue were checked, so it is described here."""
    operation, components = document["paths"]["/extract"]["post"], document["components"]
    body: Any = (Extraction, "validation")
    references, schemas = models_json_schema([body], ref_template="#/components/schemas/{model}")
    components["schemas"] |= schemas["$defs"]
    operation["requestBody"] = {"required": True, "content": {"application/json": {"schema": references[body]}}}
    if needs_token:
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        operation["security"] = [{"token": []}]


def _check_token(request: Request, token: str) -> None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not compare_digest(given.strip().encode(), token.encode()):
        message = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def _while_connected(request: Request, work: Coroutine[Any, Any, str]) -> str:
    """A client that gives up and tries again would otherwise leave its work in the queue each time."""
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    leaving.add_done_callback(lambda _: working.cancel())
    try:
        return await working
    except asyncio.CancelledError:
        if leaving.done():
            raise ClientDisconnect from None
        raise
    finally:
        leaving.cancel()
