"""`clozebot backend`. Everything that can be refused is refused before Ray starts."""

import ipaddress
import logging
import re
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib.util import find_spec

from clozebot.tools.errors import ClozebotError, InputError

log = logging.getLogger(__name__)

_PORT = 8470
_MIN_TOKEN_LENGTH = 16
_MAX_COUNT = 1024
_MAX_PORT = 65535


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="any but loopback needs CLOZEBOT_BACKEND_TOKEN (default: 127.0.0.1)")
    add("--port", type=_port, default=_PORT, metavar="N", help=f"0 picks a free one (default: {_PORT})")
    add("--replicas", type=_count, metavar="N", help="copies of the models (default: one per GPU, or else per machine)")
    add("--gpu-share", type=_share, metavar="X", help="of a GPU for each replica, 0 to 1 (default: an equal share)")
    add("--threads", type=_count, metavar="N", help="CPU threads for each replica (default: an equal share)")
    add("--model", action="append", metavar="NAME", help="a name or absolute path; repeatable (default: the bot's)")
    add("--cluster", type=_address, metavar="HOST:PORT", help="join this Ray cluster (default: start a private one)")


def run(arguments: Namespace) -> None:
    from clozebot.bot.logs import start_logging
    from clozebot.bot.settings import load_settings

    settings = load_settings()
    if settings.device and settings.device.startswith("cuda:"):
        raise InputError("Ray gives each replica its GPU. Unset CLOZEBOT_DEVICE, and choose with CUDA_VISIBLE_DEVICES.")
    if not find_spec("ray"):
        raise ClozebotError("The model server needs the `backend` extra: pip install 'clozebot[backend]'.")
    token = settings.backend_token.get_secret_value().strip() if settings.backend_token else ""
    start_logging()
    with _listen(arguments.host, arguments.port, token) as listener:
        from clozebot.bot.backend.placement import Wishes
        from clozebot.bot.backend.service import serve_models
        from clozebot.tools.models import CHECKER, ENTAILMENT, PROPOSER

        models = list(dict.fromkeys(arguments.model or (PROPOSER, CHECKER, ENTAILMENT)))
        wishes = Wishes(arguments.replicas, arguments.gpu_share, arguments.threads, settings.device)
        serve_models(listener, token, models, wishes, arguments.cluster)


def _listen(host: str, port: int, token: str) -> socket.socket:
    from clozebot.tools.mlm.wire import TOKEN_FAULT, TOKEN_PATTERN

    if not TOKEN_PATTERN.fullmatch(token):
        raise InputError(TOKEN_FAULT)
    try:
        # The address that is checked is the one that is bound, whatever the name resolves to later.
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        is_loopback = ipaddress.ip_address(address[0]).is_loopback
        if not is_loopback and len(token) < _MIN_TOKEN_LENGTH:
            raise InputError(
                f"To listen on {host}, set CLOZEBOT_BACKEND_TOKEN to a secret of at least {_MIN_TOKEN_LENGTH} "
                "characters, such as the output of `openssl rand -hex 32`."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or "not a host name").split(" (")[0]
        raise ClozebotError(f"Cannot listen on {host} port {port}: {reason}. Change --host or --port.") from error
    shown = f"[{address[0]}]" if family == socket.AF_INET6 else address[0]
    log.info("Listening on http://%s:%d", shown, listener.getsockname()[1])
    if not is_loopback:
        log.warning("Passages and the token travel unencrypted. Use a private network, a tunnel or a TLS proxy")
    return listener


def _whole_number(text: str, least: int, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not least <= int(text) <= most:
        raise ArgumentTypeError(f"give a whole number from {least} to {most}")
    return int(text)


def _port(text: str) -> int:
    return _whole_number(text, 0, _MAX_PORT)


def _count(text: str) -> int:
    return _whole_number(text, 1, _MAX_COUNT)


def _share(text: str) -> float:
    if not re.fullmatch(r"[01]|[01]?\.[0-9]{1,4}", text) or float(text) > 1:
        raise ArgumentTypeError("give a number from 0 to 1, with at most four decimals")
    return float(text)


def _address(text: str) -> str:
    match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", text)
    if not match or int(match[1]) > _MAX_PORT:
        raise ArgumentTypeError("give the head node's HOST:PORT, as `ray start --head` prints it")
    return text
