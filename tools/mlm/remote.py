"""A network that runs on a `clozebot backend` server. Imports without torch or Ray."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from http import HTTPStatus
from time import sleep

import urllib3
from urllib3.exceptions import HTTPError, LocationValueError, ReadTimeoutError, SSLError

from clozebot.tools.devices import Backend
from clozebot.tools.errors import ModelError
from clozebot.tools.mlm import wire
from clozebot.tools.mlm.rows import Row, Scores

# Seconds before each try. Work in progress outlasts a restart of the server; a first contact fails soon.
_RUN_PAUSES = (0, 0.1, 0.5, 1, 2, 4, 8, 15)
_FIRST_PAUSES = (0, 0.2)
_RUN_TIMEOUT = urllib3.Timeout(connect=5, read=wire.ANSWER_SECONDS + 10)
_FIRST_TIMEOUT = urllib3.Timeout(connect=5, read=15)
_PASSING_FAULTS = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE)
_IDLE_CONNECTIONS = 8


class RemoteNetwork:
    """A `Network`. It connects when it is first used, and every failure is a ModelError."""

    def __init__(self, backend: Backend, name: str) -> None:
        if not wire.TOKEN_PATTERN.fullmatch(backend.token):
            raise ModelError(wire.TOKEN_FAULT)
        headers = {wire.PROTOCOL_HEADER: wire.PROTOCOL, "Content-Type": wire.CONTENT_TYPE}
        if backend.token:
            headers["Authorization"] = f"Bearer {backend.token}"
        self._url, self._name = backend.url.rstrip("/"), name
        self._pool = urllib3.PoolManager(headers=headers, maxsize=_IDLE_CONNECTIONS, retries=False)

    @cached_property
    def served(self) -> wire.ServedModel:
        """What the server says of this model."""
        catalogue = self._ask("/models", None, wire.decode_catalogue, _FIRST_PAUSES, _FIRST_TIMEOUT)
        if self._name not in catalogue:
            raise ModelError(f"The model server does not serve {self._name}. Start it without --model.")
        return catalogue[self._name]

    @property
    def batch_tokens(self) -> int:
        return self.served.batch_tokens

    def run(self, rows: Sequence[Row]) -> list[Scores]:
        results: list[Scores] = []
        for part in wire.parts(rows):
            body, decode = wire.encode_request(self._name, part), partial(wire.decode_scores, count=len(part))
            results += self._ask("/run", body, decode, _RUN_PAUSES, _RUN_TIMEOUT)
        return results

    def _ask[T](
        self,
        path: str,
        body: bytes | None,
        decode: Callable[[bytes], T],
        pauses: Sequence[float],
        timeout: urllib3.Timeout,
    ) -> T:
        """A request changes nothing on the server, so it is safe to send again."""
        method = "GET" if body is None else "POST"
        for pause in pauses:
            sleep(pause)
            try:
                response = self._pool.urlopen(method, self._url + path, body=body, redirect=False, timeout=timeout)
            except HTTPError as error:
                failure = _connection_failure(error)
                if isinstance(error, LocationValueError | ReadTimeoutError | SSLError):
                    break
                continue
            if response.status == HTTPStatus.OK and response.headers.get(wire.PROTOCOL_HEADER) == wire.PROTOCOL:
                try:
                    return decode(response.data)
                except ValueError:
                    raise ModelError("The model server's answer is malformed. Check CLOZEBOT_BACKEND_URL.") from None
            failure = _refusal(response)
            if response.status not in _PASSING_FAULTS:
                break
        raise ModelError(failure)


# These messages reach chat, so they name the settings and never their values.
def _connection_failure(error: HTTPError) -> str:
    if isinstance(error, LocationValueError):
        return "CLOZEBOT_BACKEND_URL is not a valid address."
    if isinstance(error, ReadTimeoutError):
        return "The model server did not answer in time. See its log, then try again."
    if isinstance(error, SSLError):
        return "TLS with the model server failed. Check its certificate, and the https:// in CLOZEBOT_BACKEND_URL."
    return "The model server is down or out of reach. Start `clozebot backend`, or check CLOZEBOT_BACKEND_URL."


def _refusal(response: urllib3.BaseHTTPResponse) -> str:
    protocol = response.headers.get(wire.PROTOCOL_HEADER)
    if response.get_redirect_location():
        return "CLOZEBOT_BACKEND_URL redirects, and the token is sent nowhere else. Set it to the final address."
    if protocol is None and response.status >= HTTPStatus.BAD_GATEWAY:
        return f"The model server is down or slow behind its proxy (HTTP {response.status}). Try again soon."
    if protocol is None:
        return f"CLOZEBOT_BACKEND_URL does not lead to `clozebot backend` (HTTP {response.status})."
    if protocol != wire.PROTOCOL:
        return (
            f"The model server speaks protocol {protocol[:10]}, and this clozebot {wire.PROTOCOL}. "
            "Install the same release on both."
        )
    if response.status == HTTPStatus.UNAUTHORIZED:
        return "The model server refused the token. Set CLOZEBOT_BACKEND_TOKEN to the value that it has."
    return f"The model server says: {' '.join(response.data[:300].decode(errors='replace').split())}"
