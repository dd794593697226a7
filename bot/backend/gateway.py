"""The server's only open port. It lets nothing reach a replica that could fail there.

Ray Serve's own proxy is not used: it takes in a body of any size before the application can look at the token.
"""

import asyncio
import hmac
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Protocol

from aiohttp import web
from aiohttp.typedefs import Handler

from clozebot.tools.errors import InputError, ModelError
from clozebot.tools.mlm import wire
from clozebot.tools.mlm.rows import Row, Scores

log = logging.getLogger(__name__)

MAX_OPEN_REQUESTS = 64
_FINISH_SECONDS = 2


class ReplicaLostError(Exception):
    """The rows were not at fault, so the client may send them again."""


class Replicas(Protocol):
    catalogue: wire.Catalogue
    """Empty until the models are loaded."""
    ready: int
    wanted: int

    async def run(self, model: str, rows: Sequence[Row]) -> list[Scores]:
        """Raises ReplicaLostError or ModelError."""


@asynccontextmanager
async def open_gateway(listener: socket.socket, replicas: Replicas, token: str) -> AsyncIterator[None]:
    gateway = _Gateway(replicas, token)
    app = web.Application(middlewares=[gateway.admit], client_max_size=wire.MAX_BODY_BYTES)
    app.add_routes(
        [web.get("/health", gateway.health), web.get("/models", gateway.models), web.post("/run", gateway.run)]
    )
    app.on_response_prepare.append(_name_protocol)
    runner = web.AppRunner(
        app, access_log=None, auto_decompress=False, handler_cancellation=True, shutdown_timeout=_FINISH_SECONDS
    )
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()


async def _name_protocol(request: web.Request, response: web.StreamResponse) -> None:
    response.headers[wire.PROTOCOL_HEADER] = wire.PROTOCOL


class _Gateway:
    def __init__(self, replicas: Replicas, token: str) -> None:
        self._replicas, self._token = replicas, token
        self._places = asyncio.Semaphore(MAX_OPEN_REQUESTS)

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == "/health":
            return await handler(request)
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if self._token and not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
            raise web.HTTPUnauthorized(text="The token is missing or wrong.", headers={"WWW-Authenticate": "Bearer"})
        # A page from another site cannot set this header, so it cannot use a loopback server that has no token.
        if request.headers.get(wire.PROTOCOL_HEADER) != wire.PROTOCOL:
            raise web.HTTPBadRequest(text=f"Send the header {wire.PROTOCOL_HEADER}: {wire.PROTOCOL}.")
        if not self._replicas.catalogue:
            raise web.HTTPServiceUnavailable(text="The models are still loading. Try again in a minute.")
        return await handler(request)

    async def health(self, request: web.Request) -> web.Response:
        counts = {"ready": self._replicas.ready, "replicas": self._replicas.wanted}
        return web.json_response(counts, status=200 if self._replicas.ready else 503)

    async def models(self, request: web.Request) -> web.Response:
        return web.Response(body=wire.encode_catalogue(self._replicas.catalogue), content_type=wire.CONTENT_TYPE)

    async def run(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > wire.MAX_BODY_BYTES:
            raise web.HTTPRequestEntityTooLarge(wire.MAX_BODY_BYTES, request.content_length or 0)
        if self._places.locked():
            raise web.HTTPServiceUnavailable(text="Too many requests are waiting. Try again soon, or add replicas.")
        try:
            async with self._places, asyncio.timeout(wire.ANSWER_SECONDS):
                results = await self._replicas.run(*wire.decode_request(await request.read(), self._find))
        except InputError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        except ReplicaLostError:
            log.warning("A replica was lost during a request, which its client will send again")
            raise web.HTTPServiceUnavailable(text="A replica stopped. Try again soon.") from None
        except TimeoutError:
            log.warning("A request was given up after %d s", wire.ANSWER_SECONDS)
            raise web.HTTPGatewayTimeout(text="No replica answered in time. Try again, or add replicas.") from None
        except ModelError as error:
            log.error("%s", error)
            raise web.HTTPInternalServerError(text=str(error)) from None
        return web.Response(body=wire.encode_scores(results), content_type=wire.CONTENT_TYPE)

    def _find(self, model: str) -> wire.ServedModel:
        if model not in self._replicas.catalogue:
            raise web.HTTPNotFound(text="That model is not served here.")
        return self._replicas.catalogue[model]
