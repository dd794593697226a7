"""The server's life, from a bound port to the last process gone."""

import asyncio
import logging
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from clozebot.bot.backend.cluster import ray_cluster
from clozebot.bot.backend.gateway import open_gateway
from clozebot.bot.backend.placement import Wishes, place

if TYPE_CHECKING:
    from clozebot.bot.backend.deployment import Deployment

log = logging.getLogger(__name__)


def serve_models(
    listener: socket.socket, token: str, models: Sequence[str], wishes: Wishes, cluster: str | None
) -> None:
    """Returns after SIGTERM or Ctrl-C. Raises ClozebotError."""
    # While Ray starts, its own SIGTERM handler raises SystemExit.
    with suppress(KeyboardInterrupt, SystemExit, asyncio.CancelledError), ray_cluster(cluster) as machines:
        from clozebot.bot.backend.deployment import deployed

        placement = place(wishes, machines)
        log.info("Loading %s", ", ".join(models))
        log.info("Replicas: %d. Each has %g GPU and %d CPU thread(s)", *placement[:3])
        name = f"clozebot-{listener.getsockname()[1]}"
        with deployed(name, models, placement, is_shared=bool(cluster)) as deployment:
            asyncio.run(_serve(listener, token, deployment))
    log.info("Stopped")


async def _serve(listener: socket.socket, token: str, deployment: Deployment) -> None:
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    async with open_gateway(listener, deployment, token):
        await deployment.watch()
