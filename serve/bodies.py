"""Reading a request's body, and refusing one."""

import asyncio
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

# A stalled client would keep its place in the queue, and hold up a shutdown.
BODY_SECONDS, DISCARD_SECONDS = 30, 2


async def read_body(request: Request, max_bytes: int) -> bytes:
    def check(size: int) -> None:
        if size > max_bytes:
            raise HTTPException(413, f"The body is over the limit of {max_bytes:,} bytes.")

    check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                check(len(body))
    except TimeoutError:
        raise HTTPException(408, f"The body took over {BODY_SECONDS} seconds.", {"Connection": "close"}) from None
    return bytes(body)


class Refusal(JSONResponse):
    """Answers at once, then discards what is left of the body. Closing on a client that still sends loses the reply."""

    def __init__(self, request: Request, error: HTTPException) -> None:
        super().__init__({"error": error.detail}, error.status_code, error.headers)
        self.request = request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError, ClientDisconnect, RuntimeError):  # the last, if it has all been read
            async with asyncio.timeout(DISCARD_SECONDS):
                async for _ in self.request.stream():
                    pass
        await send({"type": "http.response.body"})
