"""Getting screens to one user: in an ephemeral message, a direct message, a modal or the Home tab."""

import asyncio
import itertools
import json
import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from slack_bolt.context.ack.async_ack import AsyncAck
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from clozebot.bot.conversation.home import undelivered
from clozebot.bot.conversation.screens import File, Screen, block, note, with_opening
from clozebot.bot.platforms.front import COMMAND_PREFIX, NETWORK_ERRORS, acknowledged
from clozebot.bot.platforms.slack import drawing
from clozebot.bot.platforms.slack.incoming import form_in
from clozebot.tools.errors import InputError

log = logging.getLogger(__name__)


class Undelivered(Exception):
    """A response URL refused a message."""


SEND_ERRORS = (SlackApiError, Undelivered, *NETWORK_ERRORS)
# Updates share a rate limit with the whole workspace.
PROGRESS_SECONDS = 4.0
# A modal's update by API could otherwise overtake the one that travels in the acknowledgement.
_ACK_HEAD_START_SECONDS = 0.5


class Origin(NamedTuple):
    """The channel that an exchange began in. A modal carries it along in its metadata."""

    channel: str = ""
    response_url: str = ""
    thread: str | None = None

    def new_message(self, response_type: str) -> drawing.Json:
        """What makes the response URL add a message, and leave the pressed one alone."""
        thread = {"thread_ts": self.thread} if self.thread else {}
        return {"response_type": response_type, "replace_original": False, **thread}


def reason(error: BaseException) -> str:
    """Slack's error code, which unlike the error's text never quotes a message."""
    data = error.response.data if isinstance(error, SlackApiError) else None
    return str(data.get("error")) if isinstance(data, dict) else type(error).__name__


async def respond(client: AsyncWebClient, url: str, screen: Screen, how: drawing.Json) -> None:
    """Bolt's own `respond` neither retries a 429 nor raises for a spent URL."""
    webhook = AsyncWebhookClient(url, retry_handlers=client.retry_handlers, proxy=client.proxy, session=client.session)
    if (await webhook.send_dict(drawing.message(screen) | how)).status_code != 200:
        raise Undelivered


async def post(client: AsyncWebClient, origin: Origin, screen: Screen) -> None:
    """Show a screen to a whole channel. A response URL can do so where the bot is no member."""
    if origin.response_url:
        with suppress(*SEND_ERRORS):
            return await respond(client, origin.response_url, screen, origin.new_message("in_channel"))
    try:
        await client.chat_postMessage(channel=origin.channel, thread_ts=origin.thread, **drawing.message(screen))
    except SEND_ERRORS as error:
        advice = f"Use {COMMAND_PREFIX}tests in the channel, and post from there."
        raise InputError(f"Slack did not take the post ({reason(error)}). {advice}") from error
    return None


async def tell(client: AsyncWebClient, user: str, screen: Screen) -> None:
    try:
        await client.chat_postMessage(channel=user, **drawing.message(screen))
    except SEND_ERRORS as error:
        log.warning("Slack refused a direct message (%s)", reason(error))


async def send_files(client: AsyncWebClient, user: str, files: Sequence[File]) -> str:
    """A private channel message cannot hold a file, so they go to a direct message. Returns what to tell the user."""
    try:
        # An upload needs the conversation's id, and this gets it without the scope for conversations.open.
        opening = await client.chat_postMessage(channel=user, **drawing.message(Screen([block("Your files follow…")])))
        uploads = [{"file": file.content, "filename": file.name, "title": file.name} for file in files]
        await client.files_upload_v2(channel=opening["channel"], file_uploads=uploads)
    except (SlackRequestError, *SEND_ERRORS) as error:
        log.warning("Slack refused a file (%s)", why := reason(error))
        advice = "An admin has to apply the app's new manifest, and install it again."
        return f"Slack did not take the files ({why}). {advice if why == 'missing_scope' else 'Try again.'}"
    return "The files are in my direct messages with you."


class Reply(ABC):
    def __init__(self, client: AsyncWebClient, user: str, origin: Origin, trigger: str = "") -> None:
        self.origin = origin
        self._client, self.user, self._trigger = client, user, trigger
        self._progress: Screen | None = None
        self._progress_changed, self._drawing = asyncio.Event(), asyncio.Lock()

    async def during(self, work: Awaitable[None]) -> None:
        """Do the work that calls `show`. Its progress is drawn on the side, so that Slack cannot hold up a job."""
        drawer = asyncio.create_task(self._draw_progress())
        try:
            await work
        finally:
            drawer.cancel()
            await asyncio.wait([drawer])

    async def show(self, screen: Screen) -> None:
        self._progress = screen if screen.is_progress else None
        if screen.is_progress:
            self._progress_changed.set()
            return
        if screen.files:
            screen = with_opening(screen, note(await send_files(self._client, self.user, screen.files)))
        try:
            async with self._drawing:  # or progress that is on its way could land on top
                if not await self._open_form(screen):
                    await self._draw(screen)
        except SEND_ERRORS as error:
            log.warning("Slack refused a reply (%s)", reason(error))
            await tell(self._client, self.user, undelivered(screen, COMMAND_PREFIX))

    @abstractmethod
    async def _draw(self, screen: Screen) -> None: ...

    def _progress_pauses(self) -> Iterable[float]:
        """One for each update that may be sent."""
        return itertools.repeat(PROGRESS_SECONDS)

    async def _draw_progress(self) -> None:
        for pause in self._progress_pauses():
            await self._progress_changed.wait()
            async with self._drawing:
                self._progress_changed.clear()
                if self._progress:
                    with suppress(*SEND_ERRORS):
                        await self._draw(self._progress)
            await asyncio.sleep(pause)

    async def _open_form(self, screen: Screen) -> bool:
        if not (screen.form and self._trigger):
            return False
        try:
            await self._client.views_open(trigger_id=self._trigger, view=self._modal(screen))
        except SEND_ERRORS as error:  # a trigger lasts 3 s; the screen's own button brings a fresh one
            log.warning("Slack did not open the form (%s)", reason(error))
            return False
        return True

    def _modal(self, screen: Screen) -> drawing.Json:
        return drawing.modal(screen, json.dumps(self.origin))


class EphemeralReply(Reply):
    """Through the event's own response URL, which no workspace-wide rate limit touches."""

    replaces = False
    """Whether the message that was pressed is private, and so may be redrawn."""

    def _progress_pauses(self) -> Iterable[float]:
        # The URL serves five times, and the last is kept for the result.
        # Updates that cannot replace one another pile up, so there are only two: the agent's, and its job's.
        return [PROGRESS_SECONDS * steps for steps in (1, 3, 6, 0)] if self.replaces else [0, 0]

    async def _draw(self, screen: Screen) -> None:
        in_place = self.replaces and not screen.is_refusal
        how = {"replace_original": True} if in_place else self.origin.new_message("ephemeral")
        await respond(self._client, self.origin.response_url, screen, how)


class DirectReply(Reply):
    _sent: tuple[str, str] | None = None

    async def _draw(self, screen: Screen) -> None:
        drawn = drawing.message(screen)
        if self._sent:
            channel, ts = self._sent
            await self._client.chat_update(channel=channel, ts=ts, text=drawn["text"], blocks=drawn["blocks"])
        else:
            sent = await self._client.chat_postMessage(channel=self.user, **drawn)
            self._sent = sent["channel"], sent["ts"]


class HomeReply(Reply):
    async def _draw(self, screen: Screen) -> None:
        await self._client.views_publish(user_id=self.user, view=drawing.home_tab(screen))


class ModalReply(Reply):
    """With `ack`, it answers a submitted form: the first screen travels in the acknowledgement if it is quick."""

    def __init__(self, client: AsyncWebClient, user: str, view: drawing.Json, ack: AsyncAck | None = None) -> None:
        super().__init__(client, user, Origin(*json.loads(view["private_metadata"])))
        self._view, self._ack = view, ack
        self._acked_at = -math.inf

    async def during(self, work: Awaitable[None]) -> None:
        await acknowledged(self._noticing_repeat(super().during(work)), self._acknowledge)

    async def _noticing_repeat(self, work: Awaitable[None]) -> None:
        await work
        # Only a redelivered form gets no screen. Any acknowledgement but an error would close or redraw the modal.
        if self._ack:
            await self._draw(Screen([block("I have this form already.")], is_refusal=True))

    async def _acknowledge(self) -> None:
        if self._ack:
            await self._draw(Screen([block("Working on it…")]))

    async def _draw(self, screen: Screen) -> None:
        ack, self._ack = self._ack, None
        if ack is None:
            if screen.is_refusal:  # too late for a field error, so what was typed comes back in a new form
                screen = replace(screen, form=form_in(self._view))
            await asyncio.sleep(max(0, self._acked_at + _ACK_HEAD_START_SECONDS - time.monotonic()))
            await self._client.views_update(view_id=self._view["id"], view=self._modal(screen))
        elif screen.is_refusal:  # the form stays open, with all that was typed
            first_input = next(drawn for drawn in self._view["blocks"] if drawn["type"] == "input")
            await ack(response_action="errors", errors={first_input["block_id"]: screen.text})
        else:
            self._acked_at = time.monotonic()
            await ack(response_action="update", view=self._modal(screen))
