"""Slack's end of Socket Mode: tickets, greetings, envelopes and their deadlines."""

import asyncio
import secrets
from contextlib import suppress

from aiohttp import WSMsgType, web

ACK_SECONDS = 3
_RETRIES = 3
_MOST_CONNECTIONS = 10


class SocketMode:
    def __init__(self, violations):
        self.connections = []
        self.greetings = 0
        self.handshakes_to_fail = 0
        """Each failed handshake still spends its ticket."""
        self.last_envelope = None
        self._violations = violations
        self._tickets, self._awaited, self._held, self._tasks = set(), {}, [], []

    def ticket(self):
        self._tickets.add(ticket := secrets.token_hex(8))
        return ticket

    async def accept(self, request):
        if (ticket := request.query.get("ticket")) not in self._tickets or len(self.connections) >= _MOST_CONNECTIONS:
            raise web.HTTPUnauthorized
        self._tickets.remove(ticket)
        if self.handshakes_to_fail:
            self.handshakes_to_fail -= 1
            raise web.HTTPServiceUnavailable
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.connections.append(connection := (socket, request.transport))
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.connections)})
            self.greetings += 1
            while self._held:
                self._tasks.append(asyncio.create_task(self.resend(self._held.pop(0))))
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._take_ack(frame.json())
        finally:
            self.connections.remove(connection)
        return socket

    async def send(self, kind, payload):
        """Returns the acknowledgement's payload, which may be empty, or None if none came in time."""
        envelope = {"type": kind, "payload": payload, "accepts_response_payload": kind != "events_api"}
        return await self._deliver(
            envelope | ({"retry_attempt": 0, "retry_reason": ""} if kind == "events_api" else {})
        )

    async def resend(self, envelope=None):
        """As when an acknowledgement was lost: the same payload in a new envelope."""
        envelope = envelope or self.last_envelope
        retry = {"retry_attempt": envelope.get("retry_attempt", 0) + 1, "retry_reason": "timeout"}
        return await self._deliver(envelope | retry)

    async def refresh(self):
        for socket, _ in list(self.connections):
            await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})

    def drop(self):
        """Cut every connection, with no closing frame."""
        for _, transport in self.connections:
            transport.abort()

    async def close(self):
        self.drop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _deliver(self, envelope):
        self.last_envelope = envelope
        is_event = envelope["type"] == "events_api"
        if not self.connections:
            assert is_event, "the user is told that the app did not respond"
            self._held.append(envelope)
            return None
        envelope_id = secrets.token_hex(8)
        ack = self._awaited[envelope_id] = asyncio.get_running_loop().create_future()
        await self.connections[-1][0].send_json(envelope | {"envelope_id": envelope_id})
        with suppress(TimeoutError):
            async with asyncio.timeout(ACK_SECONDS):  # wait_for can swallow a cancellation
                return await ack
        self._violations.append(f"no acknowledgement in time for {envelope['type']}")
        return await self.resend(envelope) if is_event and envelope["retry_attempt"] < _RETRIES else None

    def _take_ack(self, ack):
        awaited = self._awaited.pop(ack.get("envelope_id"), None)
        if awaited is None or awaited.done():
            self._violations.append("a late, repeated or unknown acknowledgement")
        else:
            awaited.set_result(ack.get("payload") or {})
