"""Getting screens to one user, within Discord's deadlines and token lifetimes."""

import asyncio
import logging
from contextlib import suppress
from http import HTTPStatus

import discord

from clozebot.bot.conversation.home import undelivered
from clozebot.bot.conversation.screens import Screen, block
from clozebot.bot.platforms.discord.drawing import draw, draw_files, draw_form
from clozebot.bot.platforms.front import COMMAND_PREFIX, NETWORK_ERRORS

log = logging.getLogger(__name__)

SEND_ERRORS = (discord.HTTPException, *NETWORK_ERRORS)
_ALREADY_ACKNOWLEDGED = 40060
_UNKNOWN_MESSAGE = 10008
_NO_UPLOAD = "Discord did not take the file. Try again, and check that Attach Files is allowed in this channel."


class InteractionReply:
    """In a server every screen is ephemeral. A press edits its own message only if that one is private."""

    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self._in_server = interaction.guild_id is not None
        source = interaction.message
        self._edits_source = source is not None and (source.flags.ephemeral or not self._in_server)
        self._responding = asyncio.Lock()
        self._is_acknowledged = self._has_drawn = self._is_out_of_reach = False

    async def acknowledge(self) -> None:
        async with self._responding:
            if not self._is_acknowledged:
                with suppress(*SEND_ERRORS):  # `show` tries again, and has a fallback
                    await self._interaction.response.defer(ephemeral=self._in_server, thinking=not self._edits_source)
                    self._is_acknowledged = True

    async def show(self, screen: Screen) -> None:
        if screen.is_progress and self._is_out_of_reach:
            return  # Discord bans an address that keeps sending what it has refused
        try:
            async with self._responding:
                if self._is_acknowledged or not await self._respond(screen):
                    await self._follow_up(screen)
                self._has_drawn = True
        except SEND_ERRORS as error:
            self._is_out_of_reach = getattr(error, "status", None) in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)
            if not screen.is_progress:
                _log_refusal("a reply", error)
                direct = DirectReply(self._interaction.client, self._interaction.user.id)
                await direct.show(undelivered(screen, COMMAND_PREFIX))
        else:
            if screen.files:
                await self._send_files(screen)

    async def _send_files(self, screen: Screen) -> None:
        """In a message of their own, which the next press leaves alone."""
        followup = self._interaction.followup
        try:
            await followup.send(files=draw_files(screen), ephemeral=self._in_server)
        except SEND_ERRORS as error:
            _log_refusal("a file", error)
            with suppress(*SEND_ERRORS):
                await followup.send(**draw(Screen([block(_NO_UPLOAD)])), ephemeral=self._in_server)

    def _spares_source(self, screen: Screen) -> bool:
        """A refusal goes below the pressed message, unless that message now shows this request's progress."""
        return self._edits_source and screen.is_refusal and not self._has_drawn

    async def _respond(self, screen: Screen) -> bool:
        """False if the first response has been given, as a second delivery of the same event may do."""
        response = self._interaction.response
        try:
            if screen.form and self._interaction.type is not discord.InteractionType.modal_submit:
                await response.send_modal(draw_form(screen.form))
            elif self._edits_source and not self._spares_source(screen):
                await response.edit_message(**draw(screen))
            else:
                await response.send_message(**draw(screen), ephemeral=self._in_server)
        except discord.HTTPException as error:
            if error.code != _ALREADY_ACKNOWLEDGED:
                raise
        self._is_acknowledged = True
        return response.is_done()

    async def _follow_up(self, screen: Screen) -> None:
        if not self._spares_source(screen):
            try:
                await self._interaction.edit_original_response(**draw(screen))
                return
            except discord.NotFound as error:
                if error.code != _UNKNOWN_MESSAGE or screen.is_progress:
                    raise
        await self._interaction.followup.send(**draw(screen), ephemeral=self._in_server)


class DirectReply:
    """One direct message, edited for each later screen. A user may have closed theirs, so a failure is only logged."""

    def __init__(self, client: discord.Client, user_id: int) -> None:
        self._client, self._user = client, discord.Object(user_id)
        self._sent: discord.Message | None = None

    async def show(self, screen: Screen) -> None:
        try:
            if self._sent:
                await self._sent.edit(**draw(screen), allowed_mentions=discord.AllowedMentions.none())
            else:
                channel = await self._client.create_dm(self._user)
                self._sent = await channel.send(**draw(screen))
            if screen.files:
                await self._sent.channel.send(files=draw_files(screen))
        except SEND_ERRORS as error:
            _log_refusal("a direct message", error)


def _log_refusal(what: str, error: Exception) -> None:
    log.warning("Discord refused %s (%s, code %s)", what, type(error).__name__, getattr(error, "code", None))
