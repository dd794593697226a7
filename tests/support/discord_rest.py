"""The fake Discord's HTTP API and file host. A route that is not here counts as a violation."""

import json

from aiohttp import web

import discord_objects as objects
import discord_rules as rules
from discord_objects import EPHEMERAL, MODAL, NEW_MESSAGE, SILENT, THINKING, UPDATE, Message, snowflake

API = "/api/v10"
ACKNOWLEDGE_SECONDS = 3
TOKEN_SECONDS = 15 * 60
_FILE_SECONDS = 24 * 60 * 60
_WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"


class Refused(Exception):
    def __init__(self, status, code, words, **more):
        self.status, self.body = status, {"code": code, "message": words, **more}


class Rest:
    def __init__(self, discord):
        self._discord = discord

    def routes(self):
        """Named as in the OpenAPI description."""
        with_bot_token = [
            ("GET", "/users/@me", self._user),
            ("GET", "/oauth2/applications/@me", self._application),
            ("GET", "/applications/{application_id}/commands", self._commands),
            ("PUT", "/applications/{application_id}/commands", self._set_commands),
            ("POST", "/users/@me/channels", self._open_direct),
            ("POST", "/channels/{channel_id}/messages", self._post),
            ("PATCH", "/channels/{channel_id}/messages/{message_id}", self._edit),
        ]
        with_interaction_token = [
            ("POST", "/interactions/{interaction_id}/{interaction_token}/callback", self._respond),
            ("POST", _WEBHOOK, self._follow_up),
            ("PATCH", _WEBHOOK + "/messages/@original", self._edit_original),
        ]
        return [
            *(self._route(*route, needs_token=True) for route in with_bot_token),
            *(self._route(*route, needs_token=False) for route in with_interaction_token),
            web.get("/attachments/{id}", self._download),
            web.route("*", "/{anything:.*}", self._unknown),
        ]

    def _route(self, method, route, handler, *, needs_token):
        discord = self._discord

        async def handle(request):
            discord.requests.append(name := f"{method} {route}")
            try:
                if needs_token and not discord.accepts(request.headers.get("Authorization", "").removeprefix("Bot ")):
                    raise Refused(401, 0, "401: Unauthorized")
                self._check_rate(name)
                body, files = await _read(request)
                if body is not None and discord.checks_content:
                    self._require(rules.spec_problems(method, route, body))
                if files:
                    self._require(rules.file_problems(body, files))
                    body["attachments"] = [discord.upload(*file) for file in files]
                return _json(200, await handler(body, **request.match_info))
            except Refused as refusal:
                discord.refusals.append(refusal.body["code"] or refusal.status)
                return _json(refusal.status, refusal.body)
            except ConnectionError:  # the bot was stopped while it sent
                raise
            except Exception as error:
                discord.violations.append(f"{name} could not be understood: {error!r}")
                return _json(400, {"code": 50035, "message": "Invalid Form Body"})

        return web.route(method, API + route, handle)

    def _check_rate(self, name):
        discord = self._discord
        if seconds := discord.rate_limits.pop(name, None):
            discord.limited_until[name] = discord.now + seconds
        elif (seconds := discord.limited_until.get(name, 0) - discord.now) > 0:
            discord.violations.append(f"{name} was sent again before retry_after")
        if seconds > 0:
            raise Refused(429, 0, "You are being rate limited.", retry_after=seconds, **{"global": False})

    def _require(self, problems):
        if problems := list(problems):
            self._discord.violations += problems
            raise Refused(400, 50035, "Invalid Form Body")

    async def _unknown(self, request):
        self._discord.violations.append(f"{request.method} {request.path} is not a route of this fake")
        return _json(404, {"code": 0, "message": "404: Not Found"})

    async def _download(self, request):
        discord = self._discord
        if "Authorization" in request.headers:
            discord.violations.append("the token was sent to the file host")
        await discord.may_download.wait()
        content, uploaded_at = discord.files[request.match_info["id"]]
        return web.Response(body=content) if discord.now - uploaded_at < _FILE_SECONDS else web.Response(status=404)

    async def _user(self, _):
        return self._discord.bot.json()

    async def _application(self, _):
        return {
            "id": self._discord.application_id,
            "name": self._discord.bot.name,
            "description": "",
            "icon": None,
            "bot_public": True,
            "bot_require_code_grant": False,
            "owner": objects.Account("owner").json(),
            "verify_key": "0" * 64,
            "flags": 0,
            "interactions_endpoint_url": self._discord.interactions_endpoint_url,
        }

    async def _commands(self, _, application_id):
        if application_id != self._discord.application_id:
            raise Refused(403, 50001, "Missing Access")
        return self._discord.commands

    async def _set_commands(self, body, application_id):
        await self._commands(None, application_id)
        self._require(rules.command_problems(body))
        added = {"application_id": application_id, "description": "", "type": rules.SLASH_COMMAND, "nsfw": False}
        # In another order and with other fields than they were sent, as Discord may list them.
        self._discord.commands = [{"id": snowflake(), **added, **_without_empty(each)} for each in reversed(body)]
        return self._discord.commands

    async def _open_direct(self, body):
        if not (account := _with_id(self._discord.accounts, str(body["recipient_id"]))):
            raise Refused(400, 50033, "Invalid Recipient(s)")
        return self._discord.direct_channel(account).json()

    async def _post(self, body, channel_id):
        if not (channel := _with_id(self._discord.channels, channel_id)):
            raise Refused(404, 10003, "Unknown Channel")
        if channel.recipient and not channel.recipient.takes_direct_messages:
            raise Refused(403, 50007, "Cannot send messages to this user")
        if not channel.bot_permissions & objects.VIEW_CHANNEL:
            raise Refused(403, 50001, "Missing Access")
        if not channel.bot_permissions & (objects.SEND_IN_THREADS if channel.parent else objects.SEND_MESSAGES):
            raise Refused(403, 50013, "Missing Permissions")
        if not channel.bot_permissions & objects.EMBED_LINKS:
            body = body | {"embeds": []}  # some report a refusal and some this silence, which is harder to notice
        if (body.get("flags") or 0) & EPHEMERAL:
            self._require(["only a reply to an interaction can be ephemeral"])
        return await self._write(Message(channel, self._discord.bot), body)

    async def _edit(self, body, channel_id, message_id):
        message = _with_id(self._discord.messages, message_id)
        if not message or message.only_for or message.channel.id != channel_id:
            raise Refused(404, 10008, "Unknown Message")
        if message.author is not self._discord.bot:
            raise Refused(403, 50005, "Cannot edit a message authored by another user")
        return await self._write(message, body)

    async def _respond(self, body, interaction_id, interaction_token):
        discord = self._discord
        interaction = _with_id(reversed(discord.interactions), interaction_id)
        if not interaction or interaction.token != interaction_token:
            raise Refused(404, 10062, "Unknown interaction")
        if interaction.response:
            if interaction.deliveries == 1:
                discord.violations.append("an interaction was acknowledged twice")
            raise Refused(400, 40060, "Interaction has already been acknowledged.")
        if discord.now - interaction.sent_at > ACKNOWLEDGE_SECONDS:
            discord.violations.append("an interaction was acknowledged late")
            raise Refused(404, 10062, "Unknown interaction")

        kind, data = body["type"], body.get("data") or {}
        if kind in (NEW_MESSAGE, THINKING):
            message = self._reply_to(interaction, data)
        elif kind in (SILENT, UPDATE) and interaction.source:
            message = interaction.source
        elif kind == MODAL and interaction.type != objects.SUBMIT:
            self._require(rules.modal_problems(data))
            message, interaction.modal = None, data
        else:
            self._require([f"an interaction of type {interaction.type} got a response of type {kind}"])
        if kind in (NEW_MESSAGE, UPDATE):
            self._fill(message, data)
        elif kind == THINKING:
            message.is_loading = True
        interaction.response, interaction.original = kind, message

        answer = {"interaction": {"id": interaction.id, "type": interaction.type}}
        if kind in (NEW_MESSAGE, THINKING, UPDATE):
            await discord.publish(message)
            answer["interaction"]["response_message_id"] = message.id
            answer["resource"] = {"type": kind, "message": message.json()}
        return answer

    async def _follow_up(self, body, **webhook):
        interaction = self._behind(**webhook)
        if interaction.original and interaction.original.is_loading and not interaction.original.is_deleted:
            return await self._write(interaction.original, body)  # as private as the defer, whatever the body says
        return await self._write(self._reply_to(interaction, body), body)

    async def _edit_original(self, body, **webhook):
        if not (original := self._behind(**webhook).original):
            raise Refused(404, 10008, "Unknown Message")
        return await self._write(original, body)

    def _behind(self, webhook_id, webhook_token):
        discord = self._discord
        interaction = next((each for each in reversed(discord.interactions) if each.token == webhook_token), None)
        if webhook_id != discord.application_id or not (interaction and interaction.response):
            raise Refused(404, 10015, "Unknown Webhook")
        if discord.now - interaction.sent_at > TOKEN_SECONDS:
            raise Refused(401, 50027, "Invalid Webhook Token")
        return interaction

    def _reply_to(self, interaction, body):
        only_for = interaction.account if (body.get("flags") or 0) & EPHEMERAL else None
        return Message(interaction.channel, self._discord.bot, only_for=only_for)

    async def _write(self, message, body):
        self._fill(message, body)
        await self._discord.publish(message)
        return message.json()

    def _fill(self, message, body):
        """A part that the body leaves out stays as it was. Who can see the message never changes."""
        if message.is_deleted:
            raise Refused(404, 10008, "Unknown Message")
        empty = {"content": "", "embeds": [], "components": [], "attachments": []}
        parts = {name: body.get(name, getattr(message, name)) or empty[name] for name in empty}
        if self._discord.checks_content:
            self._require(rules.message_problems(**parts))
            self._discord.violations += rules.disturbances(body)
        vars(message).update(parts, is_loading=False)


async def _read(request):
    """The JSON body, and the name and bytes of each file beside it."""
    if request.content_type != "multipart/form-data":
        return await request.json() if request.body_exists else None, []
    form = await request.post()
    files = [(part.filename, part.file.read()) for name, part in form.items() if name.startswith("files[")]
    return json.loads(form["payload_json"]), files


def _with_id(things, wanted):
    return next((thing for thing in things if thing.id == wanted), None)


def _without_empty(value):
    if isinstance(value, dict):
        return {key: _without_empty(each) for key, each in value.items() if each != [] and each is not False}
    return [_without_empty(each) for each in value] if isinstance(value, list) else value


def _json(status, body):
    # discord.py parses only this exact content type, and takes a 429 without Via for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)
