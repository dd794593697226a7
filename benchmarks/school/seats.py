"""People's clients on the fake platforms. They do as little as they can, since they share the cores with the bot."""

import asyncio
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from clozebot.bot.classroom.people import Member

ROOT = Path(__file__).resolve().parents[2]


def _support(name: str) -> Any:
    if (folder := str(ROOT / "tests" / "support")) not in sys.path:
        sys.path.append(folder)
    return import_module(name)


class Shown(NamedTuple):
    at: float
    """When the platform received it, by `time.perf_counter`."""
    text: str
    buttons: dict[str, str]
    """Each label's action."""
    message: Any


class Seat(ABC):
    """One person. Their acts return once sent, or on Slack once acknowledged."""

    member: Member

    def __init__(self) -> None:
        self.watch: Callable[[Shown], None] = lambda shown: None
        """Called with all that they alone are shown."""

    @abstractmethod
    async def press(self, shown: Shown, action: str) -> None: ...

    @abstractmethod
    async def command(self, name: str) -> None: ...

    @abstractmethod
    async def write(self, text: str) -> None:
        """A direct message to the bot."""


class Platform(ABC):
    def __init__(self, fake: Any) -> None:
        self.fake = fake
        self.posts: asyncio.Queue[Shown] = asyncio.Queue()
        self._seats: dict[Any, Seat] = {}
        fake.checks_content = False
        fake.watchers.append(self._show)

    @property
    @abstractmethod
    def is_connected(self) -> bool: ...

    @abstractmethod
    def seat(self, name: str, *, is_admin: bool = False) -> Seat: ...

    @abstractmethod
    def take_missed_acknowledgements(self) -> int:
        """How many were late or never came, since the last call."""

    @abstractmethod
    def _read(self, message: Any) -> tuple[str, dict[str, str]]: ...

    def _show(self, message: Any) -> None:
        shown = Shown(time.perf_counter(), *self._read(message), message)
        if message.reader:
            self._seats[message.reader].watch(shown)
        else:
            self.posts.put_nowait(shown)


class _DiscordSeat(Seat):
    def __init__(self, fake: Any, account: Any) -> None:
        super().__init__()
        self._fake, self._account = fake, account
        self.member = Member("discord", fake.channel.server.id, account.id)

    async def press(self, shown: Shown, action: str) -> None:
        await self._fake.press(self._account, shown.message, action)

    async def command(self, name: str) -> None:
        await self._fake.use_command(self._account, self._fake.channel, "cloze", name)

    async def write(self, text: str) -> None:
        await self._fake.say(self._account, self._fake.direct_channel(self._account), text)


class Discord(Platform):
    @property
    def is_connected(self) -> bool:
        return bool(self.fake.gateway.is_connected)

    def seat(self, name: str, *, is_admin: bool = False) -> Seat:
        objects = _support("discord_objects")
        account = self.fake.add_account(name, permissions=objects.EVERYDAY | objects.ADMINISTRATOR * is_admin)
        return self._seats.setdefault(account, _DiscordSeat(self.fake, account))

    def take_missed_acknowledgements(self) -> int:
        missed = sum(not interaction.response for interaction in self.fake.interactions)  # the fake refuses a late one
        self.fake.interactions = [interaction for interaction in self.fake.interactions if interaction.response]
        return missed

    def _read(self, message: Any) -> tuple[str, dict[str, str]]:
        markdown = "\n".join(embed["description"] for embed in message.embeds)
        return markdown.replace("\\", "").replace("*", ""), message.buttons


class _SlackSeat(Seat):
    def __init__(self, fake: Any, user: Any) -> None:
        super().__init__()
        self._socket, self._user = fake.socket, user
        self.member = Member("slack", user.team, user.id)

    async def press(self, shown: Shown, action: str) -> None:
        if self._socket.connections:  # or else Slack tells the user that the app did not respond
            with suppress(ConnectionError):
                await self._user.press_on(shown.message, {"type": "button", "action_id": action, "value": action})

    async def command(self, name: str) -> None:
        await self._user.command(name)

    async def write(self, text: str) -> None:
        with suppress(ConnectionError):
            await self._user.message(text)


class Slack(Platform):
    @property
    def is_connected(self) -> bool:
        return bool(self.fake.socket.connections)

    def seat(self, name: str, *, is_admin: bool = False) -> Seat:
        user = self.fake.user(name, is_admin=is_admin)
        return self._seats.setdefault(user, _SlackSeat(self.fake, user))

    def take_missed_acknowledgements(self) -> int:
        missed = sum(violation.startswith("no acknowledgement") for violation in self.fake.violations)
        self.fake.violations.clear()
        return missed

    def _read(self, message: Any) -> tuple[str, dict[str, str]]:
        words, *rows = message.blocks
        text = "".join(leaf["text"] for part in words["elements"] for leaf in part["elements"])
        return text, {button["text"]["text"]: button["value"] for row in rows for button in row["elements"]}


@asynccontextmanager
async def open_platforms() -> AsyncIterator[tuple[Discord, Slack]]:
    async with _support("discord_fake").open_fake() as discord, _support("slack_fake").open_fake() as slack:
        try:
            yield Discord(discord), Slack(slack)
        finally:
            # A fake fails a test for an unanswered event. Here such events are counted, and a killed bot leaves many.
            await slack.socket.close()
            slack.violations = []  # a new list, since presses that still wait add to the socket's
            for record in (discord.violations, discord.interactions):
                record.clear()
