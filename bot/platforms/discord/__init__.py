"""The bot on Discord. A server is a workspace, and so is each user's direct-message channel."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

import discord

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.requests import Channel, Mention, Press, Request
from clozebot.bot.conversation.screens import Screen
from clozebot.bot.platforms.discord.commands import sync_commands
from clozebot.bot.platforms.discord.drawing import draw
from clozebot.bot.platforms.discord.events import event_for, message_for
from clozebot.bot.platforms.discord.replies import SEND_ERRORS, DirectReply, InteractionReply
from clozebot.bot.platforms.front import COMMAND_PREFIX, SetupError, Tasks, acknowledged
from clozebot.bot.store.errors import StoreError
from clozebot.tools.errors import InputError

log = logging.getLogger(__name__)

NAME = "discord"
# None is privileged: the text of a direct message comes without Message Content.
INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True)
PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, embed_links=True
)
CATCH_UP_SECONDS = 30.0
_PERSONAL = "user-"
_AUTHENTICATION_FAILED = 4004
_BAD_TOKEN = "Discord refuses CLOZEBOT_DISCORD_TOKEN. Reset the token on the Developer Portal's Bot page, and copy it."
_MAY_NOT_POST = (
    "I may not post in that channel. "
    "Give me View Channel, Embed Links and Send Messages there, or for a thread, Send Messages in Threads."
)


class DiscordFront:
    name = NAME

    def __init__(self, token: str) -> None:
        # The bot has no voice, so the missing voice libraries deserve no warning.
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        self._token = token
        self._listener: _Listener | None = None

    @property
    def is_connected(self) -> bool:
        return self._listener is not None and self._listener.is_online

    async def run(self, conversation: Conversation) -> None:
        client = self._listener = _Listener(conversation)
        async with self._logged_in(client) as application:
            await sync_commands(client, application.id)
            log.info("Discord: logged in. Invite the bot with %s", _invite_link(application))
            client.tasks.start(conversation.upkeep.report_interrupted(NAME, COMMAND_PREFIX, client.tell))
            try:
                await client.connect()
            finally:
                client.is_online = False
                await client.tasks.finish()

    async def tell(self, member: Member, screen: Screen) -> None:
        if self._listener:
            await self._listener.tell(member, screen)

    async def check(self) -> str:
        async with self._logged_in(discord.Client(intents=INTENTS)) as application:
            return f"logged in as {application.name}. Invite it with {_invite_link(application)}"

    @asynccontextmanager
    async def _logged_in(self, client: discord.Client) -> AsyncIterator[discord.AppInfo]:
        try:
            async with client:
                await client.login(self._token)
                application = client.application or await client.application_info()
                if application.interactions_endpoint_url:
                    raise SetupError(
                        "Discord sends this application's commands to a web address. "
                        "Clear Interactions Endpoint URL on the Developer Portal's General Information page."
                    )
                yield application
        except (discord.LoginFailure, discord.ConnectionClosed) as error:
            if getattr(error, "code", _AUTHENTICATION_FAILED) == _AUTHENTICATION_FAILED:
                raise SetupError(_BAD_TOKEN) from error
            raise


def _invite_link(application: discord.AppInfo) -> str:
    return discord.utils.oauth_url(application.id, permissions=PERMISSIONS)


class _Listener(discord.Client):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__(intents=INTENTS, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        self._conversation = conversation
        self.tasks = Tasks()
        self.is_online = self._is_catching_up = False

    async def tell(self, member: Member, screen: Screen) -> None:
        await DirectReply(self, int(member.user)).show(screen)

    async def on_connect(self) -> None:
        self.is_online = True
        await self._note(self._note_all_servers())

    async def _note(self, change: Awaitable[None]) -> None:
        """If the database refuses, it is caught up later. A server that is wrongly thought gone loses its data."""
        try:
            await change
        except StoreError:
            if not self._is_catching_up:
                self._is_catching_up = True
                self.tasks.start(self._catch_up())

    async def _catch_up(self) -> None:
        await asyncio.sleep(CATCH_UP_SECONDS)
        self._is_catching_up = False
        await self._note(self._note_all_servers())

    async def _note_all_servers(self) -> None:
        """READY lists every server, also those in an outage, so any other has removed the bot."""
        upkeep = self._conversation.upkeep
        known = {workspace for workspace in await upkeep.workspaces(NAME) if not workspace.startswith(_PERSONAL)}
        present = {str(server.id) for server in self.guilds}
        await upkeep.present_in(NAME, present)
        await upkeep.removed_from(NAME, known - present)

    async def on_resumed(self) -> None:
        self.is_online = True

    async def on_guild_join(self, server: discord.Guild) -> None:
        await self._note(self._conversation.upkeep.present_in(NAME, [str(server.id)]))

    on_guild_available = on_guild_join  # which is what discord.py calls a join soon after connecting

    async def on_guild_remove(self, server: discord.Guild) -> None:
        await self._note(self._conversation.upkeep.removed_from(NAME, [str(server.id)]))

    async def on_disconnect(self) -> None:
        self.is_online = False

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if (event := event_for(interaction)) is None:
            return
        reply = InteractionReply(interaction)

        async def is_admin() -> bool:
            return interaction.permissions.administrator or interaction.permissions.manage_guild

        request = Request(
            _member(interaction.guild_id, interaction.user.id),
            event,
            reply.show,
            is_admin,
            COMMAND_PREFIX,
            self._channel(interaction.guild_id, interaction.channel_id, interaction.app_permissions.embed_links),
            is_personal=interaction.guild_id is None,
            event_id="" if isinstance(event, Press) else str(interaction.id),
            name=interaction.user.display_name,
            tell=self.tell,
        )
        self.tasks.start(acknowledged(self._conversation.handle(request), reply.acknowledge))

    async def on_message(self, message: discord.Message) -> None:
        is_direct = isinstance(message.channel, discord.DMChannel)
        if message.author.bot or message.is_system() or not (is_direct or _mentions_bot(message)):
            return
        server = message.guild.id if message.guild else None

        async def is_admin() -> bool:
            return False  # a message carries no permissions, and can ask for nothing that needs them

        request = Request(
            _member(server, message.author.id),
            message_for(self, message) if is_direct else Mention(*message_for(self, message)),
            DirectReply(self, message.author.id).show,
            is_admin,
            COMMAND_PREFIX,
            self._channel(server, message.channel.id),
            is_personal=is_direct,
            event_id=str(message.id),
            tell=self.tell,
        )
        self.tasks.start(self._conversation.handle(request))

    def _channel(self, server: int | None, channel_id: int | None, may_embed: bool = True) -> Channel | None:
        if server is None or channel_id is None:
            return None

        async def post(screen: Screen) -> None:
            if not may_embed:  # Discord may drop the text without a word, and post a bare button
                raise InputError(_MAY_NOT_POST)
            try:
                await self.get_partial_messageable(channel_id, guild_id=server).send(**draw(screen))
            except discord.Forbidden as error:
                raise InputError(_MAY_NOT_POST) from error
            except SEND_ERRORS as error:
                raise InputError("Discord did not take the post. Try again.") from error

        return Channel(str(channel_id), post)


def _mentions_bot(message: discord.Message) -> bool:
    """The client offers the bot's role beside the bot, under the same name."""
    server = message.guild
    if server is None or server.me is None:
        return False
    return server.me.id in message.raw_mentions or server.self_role in message.role_mentions


def _member(server: int | None, user: int) -> Member:
    return Member(NAME, f"{_PERSONAL}{user}" if server is None else str(server), str(user))
