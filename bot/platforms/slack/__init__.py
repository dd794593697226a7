"""The bot on Slack, in Socket Mode."""

import asyncio
import json
import logging
from collections.abc import Awaitable
from contextlib import suppress
from importlib.resources import files

import aiohttp
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
)
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.screens import Screen
from clozebot.bot.platforms.front import COMMAND_PREFIX, SetupError, Tasks
from clozebot.bot.platforms.slack.drawing import Json
from clozebot.bot.platforms.slack.listeners import NAME, Listeners
from clozebot.bot.platforms.slack.replies import SEND_ERRORS, reason, tell

log = logging.getLogger(__name__)

PING_SECONDS = 5.0
TOKEN_CHECK_SECONDS = 30.0
_BOT_TOKEN = "CLOZEBOT_SLACK_BOT_TOKEN", "Install the app, and copy its Bot User OAuth Token (xoxb-…)."
_APP_TOKEN = "CLOZEBOT_SLACK_APP_TOKEN", "Make an App-Level Token (xapp-…) with the connections:write scope."
_UNINSTALLED = "account_inactive"
_REFUSALS = (
    "account_inactive invalid_auth missing_scope not_allowed_token_type not_authed token_expired token_revoked".split()
)


def manifest() -> Json:
    loaded: Json = json.loads((files(__name__) / "data/manifest.json").read_bytes())
    return loaded


class SlackFront:
    name = NAME

    def __init__(self, bot_token: str, app_token: str, api_url: str) -> None:
        retries = [AsyncConnectionErrorRetryHandler(), AsyncRateLimitErrorRetryHandler(max_retry_count=3)]
        self._client = AsyncWebClient(bot_token, api_url, retry_handlers=retries)
        self._app_token = app_token
        self._handler: AsyncSocketModeHandler | None = None
        self._is_greeted = False

    @property
    def is_connected(self) -> bool:
        session = self._handler.client.current_session if self._handler else None
        return session is not None and not session.closed

    async def run(self, conversation: Conversation) -> None:
        # With no session of its own, the SDK opens a new TLS connection for every reply.
        timeout = aiohttp.ClientTimeout(self._client.timeout)
        try:
            async with aiohttp.ClientSession(timeout=timeout, cookie_jar=aiohttp.DummyCookieJar()) as session:
                self._client.session = session
                await self._run(conversation)
        except SetupError as error:
            # The only sign of a removal that happened while the bot was stopped.
            if error.__cause__ and reason(error.__cause__) == _UNINSTALLED:
                await conversation.upkeep.removed_from(NAME, await conversation.upkeep.workspaces(NAME))
            raise

    async def tell(self, member: Member, screen: Screen) -> None:
        await tell(self._client, member.user, screen)

    async def _run(self, conversation: Conversation) -> None:
        identity = await self._identity()
        await conversation.upkeep.present_in(NAME, [identity["team_id"]])
        url = await self._socket_url()
        if missing := _missing_scopes(identity):
            log.warning("%s", missing)

        async def authorize() -> AuthorizeResult:
            """Known already. By default Bolt asks Slack during the first request's 3 s."""
            return AuthorizeResult.from_auth_test_response(bot_token=self._client.token, auth_test_response=identity)

        # Bolt sends nothing itself, and warns at each start if its client has a token besides `authorize`.
        idle_client = AsyncWebClient(base_url=self._client.base_url)
        # It also resets the level of the logger that has the app's name, so that name must not be ours.
        app, tasks = AsyncApp(name="slack_bolt.app", client=idle_client, authorize=authorize), Tasks()
        Listeners(conversation, self._client, tasks).add_to(app)
        handler = self._handler = AsyncSocketModeHandler(
            app, self._app_token, web_client=self._client, ping_interval=PING_SECONDS
        )
        handler.client.wss_uri = url
        handler.client.message_listeners.append(self._notice_greeting)
        try:
            tasks.start(conversation.upkeep.report_interrupted(NAME, COMMAND_PREFIX, self.tell))
            tasks.start(handler.connect_async())  # type: ignore[no-untyped-call]
            while True:  # the SDK reconnects by itself, but would try a revoked token or a spent address for ever
                await asyncio.sleep(TOKEN_CHECK_SECONDS)
                with suppress(*SEND_ERRORS):
                    if self.is_connected:
                        await self._identity()
                    else:
                        handler.client.wss_uri = await self._socket_url()
        finally:
            await handler.close_async()  # type: ignore[no-untyped-call]
            await tasks.finish()

    async def check(self) -> str:
        identity = await self._identity()
        await self._socket_url()
        if missing := _missing_scopes(identity):
            raise SetupError(missing)
        return f"logged in as {identity['user']} in {identity['team']}"

    async def _identity(self) -> AsyncSlackResponse:
        if not str(self._client.token).startswith("xoxb-"):
            raise SetupError("{} is missing, or not a bot token. {}".format(*_BOT_TOKEN))
        return await _with_token(self._client.auth_test(), *_BOT_TOKEN)

    async def _socket_url(self) -> str:
        if not self._app_token.startswith("xapp-"):
            raise SetupError("{} is missing, or not an app-level token. {}".format(*_APP_TOKEN))
        return str(
            (await _with_token(self._client.apps_connections_open(app_token=self._app_token), *_APP_TOKEN))["url"]
        )

    async def _notice_greeting(self, _: object, message: Json, __: str | None) -> None:
        if message.get("type") != "hello":
            return
        log.info("Slack: connected")
        # Only at the first greeting: during a later refresh, our own old connection may still be counted.
        if not self._is_greeted and message.get("num_connections", 1) > 1:
            log.warning("Another process uses this Slack app, and gets some of its events. Give each its own app.")
        self._is_greeted = True


async def _with_token(call: Awaitable[AsyncSlackResponse], variable: str, advice: str) -> AsyncSlackResponse:
    try:
        return await call
    except SlackApiError as error:
        if reason(error) in _REFUSALS:
            raise SetupError(f"Slack refuses {variable} ({reason(error)}). {advice}") from error
        raise


def _missing_scopes(identity: AsyncSlackResponse) -> str:
    """What to do about them, or nothing."""
    headers = {name.lower(): value for name, value in identity.headers.items()}
    granted = headers.get("x-oauth-scopes", "").replace(" ", "").split(",")
    missing = [scope for scope in manifest()["oauth_config"]["scopes"]["bot"] if scope not in granted]
    return f"The Slack app lacks {', '.join(missing)}. Apply the manifest, and install it again." if missing else ""
