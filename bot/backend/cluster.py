"""Starting or joining Ray. Whoever reaches a port of Ray's can run code, so our own cluster stays on loopback."""

import logging
import os
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from unittest.mock import patch

import psutil

from clozebot.bot.backend.placement import Machine
from clozebot.tools.errors import ClozebotError

_CONNECT_SECONDS = 5
_NOTE_SECONDS = 2
_REAP_SECONDS = 5


@contextmanager
def ray_cluster(address: str | None) -> Iterator[list[Machine]]:
    """The machines of the cluster at `address`, or of a new private one. Enter it before anything imports Ray."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        os.environ.update(
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # on Linux too, this is what keeps Ray's processes on loopback
            RAY_AUTH_MODE="token",  # against this machine's other users
            RAY_AUTH_TOKEN=secrets.token_hex(32),
        )
    else:
        _check_reachable(address)
    import ray

    with _ending_descendants(ray.shutdown):
        try:
            _connect(address)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            nodes = ray.nodes()  # type: ignore[no-untyped-call]
            resources = [node["Resources"] for node in nodes if node["Alive"]]
            yield [Machine(int(offer.get("CPU", 0)), int(offer.get("GPU", 0))) for offer in resources]
        finally:
            for number in (signal.SIGINT, signal.SIGTERM):  # a second Ctrl-C must not cut this short
                signal.signal(number, signal.SIG_IGN)


@contextmanager
def _ending_descendants(shut_down: Callable[[], None]) -> Iterator[None]:
    """Ray's workers and agents can outlive their parent, and are then hard to find. So they are noted as they come."""
    seen: set[psutil.Process] = set()
    leaving = threading.Event()

    def note() -> None:
        seen.update(psutil.Process().children(recursive=True))

    def keep_noting() -> None:
        while not leaving.wait(_NOTE_SECONDS):
            note()

    noter = threading.Thread(target=keep_noting, daemon=True)
    noter.start()
    try:
        yield
    finally:
        leaving.set()
        noter.join()
        note()
        shut_down()
        for process in seen:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(seen, timeout=_REAP_SECONDS)


def _check_reachable(address: str) -> None:
    """Ray would try for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise ClozebotError(f"Nothing answers at {address}. Give --cluster the address of Ray's head node.") from error


def _connect(address: str | None) -> None:
    import ray
    from ray._private.node import Node

    try:
        # Even with the dashboard and usage statistics off, Ray's API server asks three clouds' metadata services
        # where it is, and no setting stops it. Serve does not need it. If Ray renames it, `patch` raises.
        with patch.object(Node, "start_api_server"):
            ray.init(address or "local", include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:  # Ray raises built-in kinds and its own
        if address is None:
            raise ClozebotError(f"Ray did not start: {' '.join(str(error).split())[:300]}") from error
        raise ClozebotError(
            f"Could not join the Ray cluster at {address} ({type(error).__name__}). "
            "Run this on one of its machines, with its version of Ray and its RAY_AUTH_TOKEN."
        ) from error
