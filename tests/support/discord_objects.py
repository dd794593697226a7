"""The things that the fake Discord keeps, and the JSON in which it sends them."""

import itertools
import secrets
from dataclasses import dataclass, field

from discord_rules import buttons_in, readable

ADMINISTRATOR, MANAGE_SERVER, MANAGE_MESSAGES = 1 << 3, 1 << 5, 1 << 13
VIEW_CHANNEL, SEND_MESSAGES, EMBED_LINKS, SEND_IN_THREADS = 1 << 10, 1 << 11, 1 << 14, 1 << 38
EVERYDAY = VIEW_CHANNEL | SEND_MESSAGES | EMBED_LINKS | SEND_IN_THREADS
EPHEMERAL, LOADING = 1 << 6, 1 << 7
COMMAND, PRESS, SUBMIT = 2, 3, 5
NEW_MESSAGE, THINKING, SILENT, UPDATE, MODAL = 4, 5, 6, 7, 9
_LONG_AGO = "2024-01-01T00:00:00+00:00"
_numbers = itertools.count(1_200_000_000_000_000_000, 1 << 22)


def snowflake():
    return str(next(_numbers))


@dataclass(eq=False)
class Account:
    name: str
    permissions: int = EVERYDAY
    is_bot: bool = False
    takes_direct_messages: bool = True
    id: str = field(default_factory=snowflake)

    def json(self):
        names = {"username": self.name, "global_name": None, "discriminator": "0"}
        return {"id": self.id, **names, "avatar": None, **({"bot": True} if self.is_bot else {})}

    def member_json(self, *roles):
        return {"user": self.json(), "roles": roles, "joined_at": _LONG_AGO, "flags": 0, "deaf": False, "mute": False}


@dataclass(eq=False)
class Server:
    id: str = field(default_factory=snowflake)
    bot_role: str = field(default_factory=snowflake)

    def json(self, bot, channels):
        roles = [
            {"id": self.id, "name": "@everyone"},
            {"id": self.bot_role, "name": bot.name, "managed": True, "tags": {"bot_id": bot.id}},
        ]
        here = [channel for channel in channels if channel.server is self]
        return {
            "id": self.id,
            "name": "School",
            "unavailable": False,
            "roles": roles,
            "members": [bot.member_json(self.bot_role)],
            "channels": [channel.json() for channel in here if not channel.parent],
            "threads": [channel.json() for channel in here if channel.parent],
        }


@dataclass(eq=False)
class Channel:
    """A server's channel, a thread under `parent`, or the bot's direct messages with `recipient`."""

    server: Server | None = None
    parent: Channel | None = None
    recipient: Account | None = None
    bot_permissions: int = EVERYDAY
    id: str = field(default_factory=snowflake)

    def json(self):
        if self.recipient:
            return {"id": self.id, "type": 1, "recipients": [self.recipient.json()]}
        common = {"id": self.id, "guild_id": self.server.id, "name": "english"}
        if not self.parent:
            return {**common, "type": 0, "position": 0, "permission_overwrites": []}
        state = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": _LONG_AGO, "locked": False}
        thread = {"parent_id": self.parent.id, "owner_id": self.id, "message_count": 0, "member_count": 1}
        return {**common, **thread, "type": 11, "thread_metadata": state}


@dataclass(eq=False)
class Message:
    channel: Channel
    author: Account
    content: str = ""
    embeds: list = field(default_factory=list)
    components: list = field(default_factory=list)
    attachments: list = field(default_factory=list)
    type: int = 0
    forwarded: Message | None = None
    only_for: Account | None = None
    is_loading: bool = False
    is_dismissed: bool = False
    """Gone from its reader's client, while Discord still takes edits."""
    is_deleted: bool = False
    id: str = field(default_factory=snowflake)

    @property
    def reader(self):
        """None if a whole channel can read it."""
        return self.only_for or self.channel.recipient

    @property
    def text(self):
        return readable(self.content, self.embeds)

    @property
    def buttons(self):
        return {button["label"]: button["custom_id"] for button in buttons_in(self.components)}

    def json(self):
        forward = self.forwarded and {
            "message_reference": {"type": 1, "channel_id": self.forwarded.channel.id, "message_id": self.forwarded.id},
            "message_snapshots": [{"message": self.forwarded._body()}],
        }
        ids = {"id": self.id, "channel_id": self.channel.id}
        return {**ids, "author": self.author.json(), **self._body(), **(forward or {})}

    def _body(self):
        return {
            "type": self.type,
            "content": self.content,
            "embeds": self.embeds,
            "components": self.components,
            "attachments": self.attachments,
            "flags": EPHEMERAL * bool(self.only_for) | LOADING * self.is_loading,
            "timestamp": _LONG_AGO,
            "edited_timestamp": None,
        }


@dataclass(eq=False)
class Interaction:
    type: int
    account: Account
    channel: Channel
    data: dict
    sent_at: float
    source: Message | None = None
    """The message with the button that was pressed, or that opened the form."""
    deliveries: int = 0
    response: int | None = None
    original: Message | None = None
    modal: dict | None = None
    id: str = field(default_factory=snowflake)
    token: str = field(default_factory=secrets.token_urlsafe)

    def json(self, application_id):
        payload = {
            "id": self.id,
            "application_id": application_id,
            "type": self.type,
            "token": self.token,
            "version": 1,
            "data": self.data,
            "channel": self.channel.json(),
            "channel_id": self.channel.id,
            "app_permissions": str(self.channel.bot_permissions),
            "attachment_size_limit": 10 * 2**20,
            "locale": "en-GB",
            "entitlements": [],
            **({"message": self.source.json()} if self.source else {}),
        }
        if not (server := self.channel.server):
            return {**payload, "context": 1, "user": self.account.json()}
        member = {**self.account.member_json(), "permissions": str(self.account.permissions)}
        guild = {"id": server.id, "locale": "en-US", "features": []}
        return {**payload, "context": 0, "guild_id": server.id, "guild": guild, "member": member}
