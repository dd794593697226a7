"""/health and /metrics over HTTP."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from clozebot.bot.conversation.core import Conversation
from clozebot.bot.monitoring.health import Platform, check_health
from clozebot.bot.monitoring.metrics import Metrics

log = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 1


@asynccontextmanager
async def endpoint(
    address: tuple[str, int] | None, metrics: Metrics, platforms: Sequence[Platform], conversation: Conversation
) -> AsyncIterator[str | None]:
    """Gives its URL, or None if there is no address or it cannot be used. That is no reason to stop a class."""
    if address is None:
        yield None
        return

    async def health(request: web.Request) -> web.Response:
        found = await check_health(platforms, conversation)
        return web.json_response({"ok": found.is_well, **found._asdict()}, status=200 if found.is_well else 503)

    app = web.Application()
    app.add_routes([web.get("/health", health), web.get("/metrics", make_aiohttp_handler(metrics.registry))])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
    await runner.setup()
    try:
        yield await _listen(runner, *address)
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> str | None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        advice = "Set CLOZEBOT_MONITORING to another address, or to off"
        log.warning("Going on without /health and /metrics on port %d: %s. %s", port, error.strerror, advice)
        return None
    url = f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    log.info("Monitoring is at %s/health and %s/metrics", url, url)
    return url
