"""What users do, in terms that belong to no platform."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.screens import Screen
from clozebot.tools.formats.limits import check_file_size


class Upload(NamedTuple):
    """A file that is fetched only if it is wanted. `read` raises InputError or gives the bytes."""

    name: str
    size_bytes: int
    read: Callable[[], Awaitable[bytes]]

    async def fetch(self) -> bytes:
        """As `read`, but an oversized file is refused unread."""
        check_file_size(self.size_bytes)
        return await self.read()

    async def kept(self) -> Upload:
        """The same file, fetched now, for more than one reader."""
        return self.holding(self.name, await self.fetch())

    @classmethod
    def holding(cls, name: str, data: bytes) -> Upload:
        async def read() -> bytes:
            return data

        return cls(name, len(data), read)


class Person(NamedTuple):
    """Another user of the workspace, whom a command names."""

    user: str
    name: str


class Command(NamedTuple):
    name: str
    argument: str = ""
    upload: Upload | None = None
    person: Person | None = None


class Press(NamedTuple):
    action: str


class Submit(NamedTuple):
    action: str
    values: Mapping[str, str]
    upload: Upload | None = None


class Message(NamedTuple):
    """Free text, or a file, with no command."""

    text: str
    upload: Upload | None = None


class Shared(NamedTuple):
    """Any message, handed to the bot as a passage."""

    text: str
    upload: Upload | None = None


class Mention(NamedTuple):
    """The bot was named in a channel, where it cannot reply privately."""

    text: str
    upload: Upload | None = None


Event = Command | Press | Submit | Message | Shared | Mention


class Channel(NamedTuple):
    """Where an event happened. `post` shows a screen to everyone there, or raises InputError."""

    id: str
    post: Callable[[Screen], Awaitable[None]]
    thread: str = ""
    """On a platform where a thread is not a channel of its own."""

    @property
    def thread_key(self) -> str:
        return f"{self.id}/{self.thread}"


Tell = Callable[[Member, Screen], Awaitable[None]]
"""Sends a member a direct message, if the platform will. It never raises."""


async def _unknown_zone() -> str | None:
    return None


@dataclass(frozen=True)
class Request:
    """One event, who caused it according to the platform, and the way back to them."""

    member: Member
    event: Event
    show: Callable[[Screen], Awaitable[None]]
    """Draws a screen for this member alone. Each one takes the place of the one before it."""
    is_admin: Callable[[], Awaitable[bool]]
    """Asked only where the role matters, since a platform may have to look it up."""
    command_prefix: str = "/"
    """What the user types before a command's name."""
    channel: Channel | None = None
    """None in a direct message."""
    is_personal: bool = False
    """The workspace is the member's own, with no class in it."""
    event_id: str = ""
    """The same for every delivery of one event. A press needs none, since pressing twice is harmless."""
    name: str = ""
    """What the workspace calls the member, where the event says."""
    time_zone: Callable[[], Awaitable[str | None]] = _unknown_zone
    """The name of the member's zone, where the platform knows it."""
    tell: Tell | None = None
    """None on a front with no direct messages. Whatever is told also waits in the member's menu."""
