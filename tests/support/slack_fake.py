"""A strict Slack on a free loopback port. It follows Slack's documented rules, and knows nothing of the bot's code.

async with open_fake() as slack:
    ...  # start the bot with `slack.env`, and wait for `slack.socket.connections`
    ana = slack.user("ana")
    await ana.command("help")  # the answer arrives in `ana.seen`
"""

import asyncio
import itertools
import json
import secrets
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from slack_blocks import encode, hazards, message_faults, nodes, render, view_faults, word_pairs
from slack_socket import SocketMode
from slack_users import TEAM, Message, User, View

MANIFEST = json.loads((Path(__file__).parents[2] / "bot/platforms/slack/data/manifest.json").read_bytes())
_METHOD_SCOPES = {"chat.postMessage": "chat:write", "chat.update": "chat:write", "users.info": "users:read"}
_METHOD_SCOPES |= dict.fromkeys(("files.getUploadURLExternal", "files.completeUploadExternal"), "files:write")
_EVENT_SCOPES = {"app_mention": "app_mentions:read", "message.im": "im:history"}
_TRIGGER_SECONDS = 3
_URL_USES, _URL_SECONDS = 5, 30 * 60
_RETRY_AFTER_SECONDS = 1
_LOGIN_PAGE = f"<!DOCTYPE html><html><body>{'<p>Please sign in to your workspace to see this file.</p>' * 9}"


class Refused(Exception):
    """Holds Slack's error code."""


@dataclass
class ResponseUrl:
    user: User
    channel: str
    source: Message | None
    """The message that was pressed. A command or a shortcut has none of the app's."""
    issued_at: float
    uses: int = 0


class FakeSlack:
    bot_user = "U0BOT"

    def __init__(self, scopes=None):
        self.manifest = MANIFEST
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"] if scopes is None else scopes)
        self.used_scopes = set()
        self.bot_token, self.app_token = f"xoxb-{secrets.token_hex(8)}", f"xapp-{secrets.token_hex(8)}"
        self.revoked = set()
        self.address = ""
        self.violations = []
        self.checks_content = True
        """A load test turns it off, since checking blocks costs more than the bot spends on writing them."""
        self.socket = SocketMode(self.violations)
        self.calls = Counter()
        """By method. Response URLs count as `response_url`, and downloads as `file`."""
        self.refusals = []
        """Each error code that the app was given."""
        self.failing = {}
        """The error that a method gives, for as long as it is here."""
        self.joined = set()
        """The channels that the app has been invited to."""
        self.messages, self.response_urls = [], []
        self.posts = []
        """All that a whole channel could see, edits included."""
        self.on_post = lambda seen: None
        self.watchers = []
        """Each is called with every message that appears or changes."""
        self.trigger_age_seconds = 0
        """How old a trigger is by the time the app gets it."""
        self.may_answer = asyncio.Event()
        """While it is clear, downloads and `users.info` hang."""
        self.may_answer.set()
        self._users, self._triggers, self._files, self._limited_until = {}, {}, {}, {}
        self._uploads = {}
        self._typed_pairs, self._numbers, self._skipped_seconds = set(), itertools.count(1), 0

    @property
    def env(self):
        return {
            "CLOZEBOT_SLACK_BOT_TOKEN": self.bot_token,
            "CLOZEBOT_SLACK_APP_TOKEN": self.app_token,
            "CLOZEBOT_SLACK_API_URL": f"{self.address}/api/",
        }

    def user(self, name, **traits):
        user = User(self, name, **traits)
        self._users[user.id] = user
        return user

    def upload(self, name, data):
        file_id = f"F{next(self._numbers)}"
        self._files[file_id] = data
        self.typed(data.decode(errors="ignore"))
        return {"id": file_id, "name": name, "size": len(data), "url_private": f"{self.address}/files-pri/{file_id}"}

    def socket_url(self):
        return f"{self.address.replace('http', 'ws')}/link?ticket={self.socket.ticket()}"

    def pass_time(self, minutes):
        self._skipped_seconds += 60 * minutes

    def rate_limit(self, method):
        """Answer the next call with a 429, and any other that comes before its Retry-After."""
        self._limited_until[method] = None

    # What users' clients ask of Slack.

    def need(self, scope):
        self.used_scopes.add(scope)
        if scope not in self.scopes:
            raise Refused("missing_scope")

    def typed(self, text, *, is_escaped=True):
        self._typed_pairs |= word_pairs(text)
        return encode(text, {user.name: user.id for user in self._users.values()}) if is_escaped else text

    def timestamp(self):
        return f"1700000000.{next(self._numbers):06}"

    def trigger(self, user):
        self._triggers[trigger := secrets.token_hex(8)] = user, self._now() - self.trigger_age_seconds
        return trigger

    def response_url(self, user, channel, source=None):
        self.response_urls.append(ResponseUrl(user, channel, source, self._now()))
        return f"{self.address}/respond/{len(self.response_urls) - 1}"

    async def event(self, subscription, event, team=TEAM):
        if subscription not in self.manifest["settings"]["event_subscriptions"]["bot_events"]:
            return
        if scope := _EVENT_SCOPES.get(subscription):
            self.need(scope)
        payload = {"type": "event_callback", "team_id": team, "event_id": f"Ev{secrets.token_hex(6)}", "event": event}
        installation = {"team_id": team, "user_id": self.bot_user, "is_bot": True}
        await self.socket.send("events_api", payload | {"authorizations": [installation]})

    def find_view_faults(self, content, kind):
        return self._inspect(content, view_faults(content, kind))

    def draw_view(self, view, content):
        view.content = content
        if remarks := [block for block in view.blocks if block["type"] != "input"]:
            view.reader.see(render(remarks))

    # The Web API.

    def application(self):
        application = web.Application()
        application.router.add_route("*", "/api/{method}", self._serve_api)
        application.router.add_post("/respond/{number}", self._serve_response_url)
        application.router.add_get("/files-pri/{id}", self._serve_file)
        application.router.add_post("/upload/{id}", self._take_upload)
        application.router.add_get("/link", self.socket.accept)
        return application

    async def _serve_api(self, request):
        method = request.match_info["method"]
        self._count(method)
        body = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **body}
        for name in ("blocks", "view"):
            if isinstance(arguments.get(name), str):
                arguments[name] = json.loads(arguments[name])
        try:
            self._authorize(request, self.app_token if method == "apps.connections.open" else self.bot_token)
            if scope := _METHOD_SCOPES.get(method):
                self.need(scope)
            if method in self.failing:
                raise Refused(self.failing[method])
            if not (answer := getattr(self, f"_api_{method.replace('.', '_').lower()}", None)):
                self.violations.append(f"an unknown method: {method}")
                raise Refused("unknown_method")
            result = {"ok": True, **await answer(arguments)}
        except Refused as error:
            self.refusals.append(str(error))
            result = {"ok": False, "error": str(error)}
        return web.json_response(result, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    async def _api_auth_test(self, arguments):
        return {"team": "School", "team_id": TEAM, "user": "clozebot", "user_id": self.bot_user, "bot_id": "B0BOT"}

    async def _api_apps_connections_open(self, arguments):
        return {"url": self.socket_url()}

    async def _api_users_info(self, arguments):
        await self.may_answer.wait()
        user = self._known(arguments.get("user"))
        roles = {"is_admin": user.is_admin, "is_owner": False}
        return {"user": {"id": user.id, "team_id": user.team, "tz": user.time_zone, **roles}}

    async def _api_files_getuploadurlexternal(self, arguments):
        if not (arguments.get("filename") and int(arguments.get("length", 0))):
            raise Refused("invalid_arguments")
        self._uploads[file_id := f"F{next(self._numbers)}"] = arguments["filename"], int(arguments["length"])
        return {"file_id": file_id, "upload_url": f"{self.address}/upload/{file_id}"}

    async def _api_files_completeuploadexternal(self, arguments):
        channel = arguments.get("channel_id")
        if not (reader := next((user for user in self._users.values() if user.direct_channel == channel), None)):
            self.violations.append("a file was shared outside a direct message")
            raise Refused("channel_not_found")
        files = json.loads(arguments["files"])
        for file in files:
            name, length = self._uploads.pop(file["id"])
            if len(self._files.get(file["id"], b"")) != length:
                raise Refused("file_not_found")
            reader.files[name] = self._files[file["id"]]
        return {"files": files}

    async def _api_chat_postmessage(self, arguments):
        channel = arguments.get("channel", "")
        reader = next((user for user in self._users.values() if channel in (user.id, user.direct_channel)), None)
        if not reader and channel not in self.joined:
            raise Refused("not_in_channel" if channel.startswith("C") else "channel_not_found")
        message = self._add_message(reader.direct_channel if reader else channel, reader, arguments)
        return {"channel": message.channel, "ts": message.ts}

    async def _api_chat_update(self, arguments):
        wanted = arguments.get("channel"), arguments.get("ts")
        for message in self.messages:
            if (message.channel, message.ts) == wanted and not message.is_ephemeral:
                self._draw_message(message, arguments)
                return {"channel": message.channel, "ts": message.ts}
        raise Refused("message_not_found")

    async def _api_views_open(self, arguments):
        if arguments.get("trigger_id") not in self._triggers:
            raise Refused("exchanged_trigger_id")
        user, issued_at = self._triggers.pop(arguments["trigger_id"])
        if self._now() - issued_at > _TRIGGER_SECONDS:
            raise Refused("expired_trigger_id")
        user.modal = self._put_view(View(f"V{next(self._numbers)}", user), arguments, "modal")
        return {"view": {"id": user.modal.id}}

    async def _api_views_update(self, arguments):
        for user in self._users.values():
            if user.modal and user.modal.id == arguments.get("view_id"):
                return {"view": {"id": self._put_view(user.modal, arguments, "modal").id}}
        raise Refused("not_found")

    async def _api_views_publish(self, arguments):
        if not self.manifest["features"]["app_home"]["home_tab_enabled"]:
            raise Refused("not_enabled")
        user = self._known(arguments.get("user_id"))
        user.home = self._put_view(user.home or View(f"V{next(self._numbers)}", user), arguments, "home")
        return {"view": {"id": user.home.id}}

    # Response URLs and files.

    async def _serve_response_url(self, request):
        self._count("response_url")
        url, content = self.response_urls[int(request.match_info["number"])], await request.json()
        url.uses += 1
        try:
            if url.uses > _URL_USES:
                raise Refused("used_url")
            if self._now() - url.issued_at > _URL_SECONDS:
                raise Refused("expired_url")
            if url.source and content.get("replace_original", True):
                self._draw_message(url.source, content)  # for its old readers, whatever `response_type` says
            elif content.get("response_type") == "in_channel":
                self._add_message(url.channel, None, content)
            else:
                self._add_message(url.channel, url.user, content, is_ephemeral=True)
        except Refused as error:
            self.refusals.append(str(error))
            return web.Response(status=404, text=str(error))
        return web.Response(text="ok")

    async def _take_upload(self, request):
        self._files[request.match_info["id"]] = await request.read()
        return web.Response(text="OK")

    async def _serve_file(self, request):
        self._count("file")
        await self.may_answer.wait()
        try:
            self._authorize(request, self.bot_token)
            self.need("files:read")
        except Refused:
            return web.Response(text=_LOGIN_PAGE, content_type="text/html")
        return web.Response(body=self._files[request.match_info["id"]])

    # Rules that several of them share.

    def _now(self):
        return time.monotonic() + self._skipped_seconds

    def _count(self, method):
        self.calls[method] += 1
        if self._limited_until.get(method, 0) is None:
            self._limited_until[method] = self._now() + _RETRY_AFTER_SECONDS
        if self._now() < self._limited_until.get(method, 0):
            self.refusals.append("ratelimited")
            raise web.HTTPTooManyRequests(
                text=json.dumps({"ok": False, "error": "ratelimited"}),
                content_type="application/json",
                headers={"Retry-After": str(_RETRY_AFTER_SECONDS)},
            )

    def _authorize(self, request, wanted):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token in self.revoked:
            raise Refused("token_revoked")
        if token in (self.bot_token, self.app_token) and token != wanted:
            raise Refused("not_allowed_token_type")
        if token != wanted:
            raise Refused("invalid_auth" if token else "not_authed")

    def _known(self, user_id):
        if user_id not in self._users:
            raise Refused("user_not_found")
        return self._users[user_id]

    def _inspect(self, content, faults):
        faults = list(faults)
        self.violations += [*faults, *hazards(content, self._typed_pairs)]
        return faults

    def _add_message(self, channel, reader, content, *, is_ephemeral=False):
        if any(content.get(name) not in (False, "false", "0") for name in ("unfurl_links", "unfurl_media")):
            self.violations.append("unfurling is left on")
        message = Message(channel, self.timestamp(), reader, is_ephemeral, content.get("thread_ts"))
        self._draw_message(message, content)
        self.messages.append(message)
        return message

    def _draw_message(self, message, content):
        if self.checks_content and self._inspect(content, message_faults(content)):
            raise Refused("invalid_blocks")
        bare_text = [{"type": "section", "text": {"type": "mrkdwn", "text": content.get("text")}}]
        message.blocks = content.get("blocks") or bare_text
        for watch in self.watchers:
            watch(message)
        seen = render(message.blocks)
        if message.reader:
            message.reader.see(seen)
        else:
            self.posts.append(seen)
            self.on_post(seen)

    def _put_view(self, view, arguments, kind):
        content = arguments.get("view", {})
        if self.find_view_faults(content, kind):
            raise Refused("invalid_arguments")
        if any(nodes(content, "file_input")):
            self.need("files:read")
        self.draw_view(view, content)
        return view


@asynccontextmanager
async def listening(application):
    """Serve on a free loopback port, and give the address."""
    runner = web.AppRunner(application, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


@asynccontextmanager
async def open_fake(scopes=None):
    """On leaving, asserts that the app broke no rule."""
    slack = FakeSlack(scopes)
    async with listening(slack.application()) as slack.address:
        try:
            yield slack
        finally:
            await slack.socket.close()
    assert not slack.violations, slack.violations
