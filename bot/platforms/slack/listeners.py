"""Slack's payloads as the conversation's requests. No acknowledgement waits for slow work."""

import re
from functools import partial

from slack_bolt.async_app import AsyncApp, AsyncBoltContext
from slack_bolt.context.ack.async_ack import AsyncAck
from slack_sdk.web.async_client import AsyncWebClient

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.requests import Channel, Command, Event, Mention, Message, Press, Request, Shared
from clozebot.bot.platforms.front import COMMAND_PREFIX, Tasks
from clozebot.bot.platforms.slack.drawing import Json
from clozebot.bot.platforms.slack.incoming import command_for, plain, submit_for, upload_in
from clozebot.bot.platforms.slack.replies import (
    SEND_ERRORS,
    DirectReply,
    EphemeralReply,
    HomeReply,
    ModalReply,
    Origin,
    Reply,
    post,
    reason,
    tell,
)
from clozebot.tools.errors import ClozebotError

NAME = "slack"
_ANY = re.compile("")


class Listeners:
    def __init__(self, conversation: Conversation, client: AsyncWebClient, tasks: Tasks) -> None:
        self._conversation, self._client, self._tasks = conversation, client, tasks

    def add_to(self, app: AsyncApp) -> None:
        app.command(_ANY)(self._command)
        app.block_action(_ANY)(self._press)
        app.view_submission(_ANY)(self._submit)
        app.message_shortcut(_ANY)(self._shortcut)
        app.event(_ANY)(self._event)

    async def _command(self, ack: AsyncAck, body: Json, context: AsyncBoltContext) -> None:
        await ack()
        origin = Origin(body["channel_id"], body["response_url"])
        reply = EphemeralReply(self._client, body["user_id"], origin, body["trigger_id"])
        self._start(context, reply, command_for(body["text"]), name=body.get("user_name", ""))

    async def _press(self, ack: AsyncAck, body: Json, context: AsyncBoltContext) -> None:
        await ack()
        user, container = body["user"]["id"], body["container"]
        reply: Reply
        if container["type"] != "view":
            origin = Origin(container["channel_id"], body["response_url"], container.get("thread_ts"))
            reply = EphemeralReply(self._client, user, origin, body["trigger_id"])
            reply.replaces = bool(container.get("is_ephemeral")) or _is_direct(origin)
        elif body["view"]["type"] == "home":
            reply = HomeReply(self._client, user, Origin(), body["trigger_id"])
        else:
            reply = ModalReply(self._client, user, body["view"])
        self._start(context, reply, Press(body["actions"][0].get("value", "")), name=body["user"].get("username", ""))

    async def _submit(self, ack: AsyncAck, body: Json, context: AsyncBoltContext) -> None:
        reply = ModalReply(self._client, body["user"]["id"], body["view"], ack)
        self._start(context, reply, submit_for(self._client, body["view"]), body["trigger_id"])

    async def _shortcut(self, ack: AsyncAck, body: Json, context: AsyncBoltContext) -> None:
        await ack()
        reply = EphemeralReply(self._client, body["user"]["id"], Origin(body["channel"]["id"], body["response_url"]))
        message = body["message"]
        shared = Shared(plain(message.get("text", "")), upload_in(self._client, message.get("files", [])))
        self._start(context, reply, shared)

    async def _event(self, body: Json, event: Json, context: AsyncBoltContext) -> None:
        """Bolt acknowledges events itself."""
        user = event.get("user", "")
        if event.get("bot_id") or event.get("subtype") not in (None, "file_share"):
            return
        message = Message(plain(event.get("text", "")), upload_in(self._client, event.get("files", [])))
        if event["type"] == "app_uninstalled":
            self._tasks.start(self._conversation.upkeep.removed_from(NAME, [body["team_id"]]))
        elif event["type"] == "app_home_opened" and event.get("tab") == "home":
            self._start(context, HomeReply(self._client, user, Origin()), Command("help"), body["event_id"])
        elif event["type"] == "app_mention":
            origin = Origin(event["channel"], thread=event.get("thread_ts"))
            self._start(context, DirectReply(self._client, user, origin), Mention(*message), body["event_id"])
        elif event["type"] == "message" and event["channel_type"] == "im":
            self._start(context, DirectReply(self._client, user, Origin()), message, body["event_id"])

    def _start(self, context: AsyncBoltContext, reply: Reply, event: Event, event_id: str = "", name: str = "") -> None:
        # The workspace that installed the app. In a shared channel, a payload's own `team` may be a guest's.
        member, origin = Member(NAME, str(context.team_id), reply.user), reply.origin
        send = partial(post, self._client, origin)
        channel = None if _is_direct(origin) else Channel(origin.channel, send, origin.thread or "")
        request = Request(
            member,
            event,
            reply.show,
            partial(self._is_admin, member),
            COMMAND_PREFIX,
            channel,
            event_id=event_id,
            name=name,
            time_zone=partial(self._time_zone, member),
            tell=lambda other, screen: tell(self._client, other.user, screen),
        )
        self._tasks.start(reply.during(self._conversation.handle(request)))

    async def _time_zone(self, member: Member) -> str | None:
        try:
            zone: str | None = (await self._client.users_info(user=member.user))["user"].get("tz")
        except SEND_ERRORS:
            return None
        return zone

    async def _is_admin(self, member: Member) -> bool:
        try:
            user = (await self._client.users_info(user=member.user))["user"]
        except SEND_ERRORS as error:
            raise ClozebotError(
                f"Slack would not tell me your role ({reason(error)}). Try again with {COMMAND_PREFIX}tests."
            ) from error
        # In a shared channel, an admin of another organisation is a guest.
        return user.get("team_id") == member.workspace and bool(user.get("is_admin") or user.get("is_owner"))


def _is_direct(origin: Origin) -> bool:
    return not origin.channel or origin.channel.startswith("D")
