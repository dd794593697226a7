"""A strict Discord on a loopback port, written from Discord's documentation. It knows nothing of the bot under test."""

import asyncio
import re
import secrets
import time
from contextlib import asynccontextmanager

from aiohttp import web

import discord_rules as rules
from discord_gateway import AUTHENTICATION_FAILED, DIRECT_MESSAGES, GUILD_MESSAGES, GUILDS, Gateway
from discord_objects import COMMAND, PRESS, SUBMIT, Account, Channel, Interaction, Message, Server, snowflake
from discord_rest import API, Rest


class FakeDiscord:
    """Its methods are what people do in a Discord client, and the faults that a test can cause."""

    def __init__(self):
        self.token = f"fake.{secrets.token_hex(16)}"
        self.application_id = snowflake()
        self.interactions_endpoint_url = None
        self.bot = Account("Cloze Bot", is_bot=True)
        self.channel = Channel(Server())
        self.channels = [self.channel]
        self.accounts, self.messages, self.interactions, self.commands = [], [], [], []
        self.checks_content = True
        """A load test turns it off, since reading a message's markup costs more than the bot spends on writing it."""
        self.files = {}
        self.may_download = asyncio.Event()
        self.may_download.set()
        self.rate_limits, self.limited_until = {}, {}
        """Put seconds under a name from `requests` in `rate_limits`, and the next such request gets a 429."""
        self.requests = []
        """Each one's method and route, such as "GET /users/@me"."""
        self.refusals = []
        """Each one's error code, or its status if it has none."""
        self.violations = []
        self.watchers = []
        """Each is called with every message of the bot's that someone sees appear or change."""
        self.gateway = Gateway(self)
        self.address = None
        self._is_revoked = False
        self._skipped_seconds = 0

    @property
    def api_url(self):
        return f"http://{self.address}{API}"

    @property
    def gateway_url(self):
        return f"ws://{self.address}/gateway"

    @property
    def prelude(self):
        """Python that points discord.py at this fake, to run first in another process."""
        return (
            "import discord, yarl\n"
            f"discord.http.Route.BASE = {self.api_url!r}\n"
            f"discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL({self.gateway_url!r})\n"
        )

    @property
    def now(self):
        return time.monotonic() + self._skipped_seconds

    def pass_time(self, seconds):
        self._skipped_seconds += seconds

    def accepts(self, token):
        return token == self.token and not self._is_revoked

    async def revoke_token(self):
        self._is_revoked = True
        await self.gateway.close(AUTHENTICATION_FAILED)

    def add_account(self, name, **fields):
        self.accounts.append(Account(name, **fields))
        return self.accounts[-1]

    async def add_channel(self, server=None, **fields):
        """In a new server, unless one is given."""
        self.channels.append(channel := Channel(server or Server(), **fields))
        if not server:
            await self.gateway.dispatch("GUILD_CREATE", channel.server.json(self.bot, self.channels), GUILDS)
        return channel

    async def remove_bot(self, server, *, is_outage=False):
        if not is_outage:
            self.channels = [channel for channel in self.channels if channel.server is not server]
        await self.gateway.dispatch(
            "GUILD_DELETE", {"id": server.id} | ({"unavailable": True} if is_outage else {}), GUILDS
        )

    async def add_bot(self, channel):
        self.channels.append(channel)
        server = channel.server.json(self.bot, self.channels)
        del server["unavailable"]  # which is how a join differs from the end of an outage
        await self.gateway.dispatch("GUILD_CREATE", server, GUILDS)

    def direct_channel(self, account):
        if not any(channel.recipient is account for channel in self.channels):
            self.channels.append(Channel(recipient=account))
        return next(channel for channel in self.channels if channel.recipient is account)

    def upload(self, name, content):
        self.files[file_id := snowflake()] = content, self.now
        url = f"http://{self.address}/attachments/{file_id}"
        return {"id": file_id, "filename": name, "size": len(content), "url": url, "proxy_url": url}

    async def say(self, account, channel, text="", *, file=None, **fields):
        """`file` is (name, bytes), here and below."""
        message = Message(channel, account, text, attachments=[self.upload(*file)] if file else [], **fields)
        await self.publish(message)
        return message

    async def use_command(self, account, channel, name, subcommand, **values):
        """Like a client, it can send only what was registered."""
        command = self._command(rules.SLASH_COMMAND, name, channel)
        offered = {option["name"]: option for option in self.options_of(name, subcommand)}
        options, resolved = [], {}
        for key, value in values.items():
            kind, choices = offered[key]["type"], offered[key].get("choices")
            assert not choices or value in [choice["value"] for choice in choices]
            if kind == rules.ATTACHMENT:
                file = self.upload(*value)
                value, resolved["attachments"] = file["id"], {file["id"]: file}
            elif kind == rules.USER:
                value, resolved["users"] = value.id, {value.id: value.json()}
            options.append({"type": kind, "name": key, "value": int(value) if kind == rules.INTEGER else value})
        chosen = {"type": rules.SUBCOMMAND, "name": subcommand, **({"options": options} if options else {})}
        data = {**command, "options": [chosen], **({"resolved": resolved} if resolved else {})}
        return await self._interact(COMMAND, account, channel, data)

    def options_of(self, name, subcommand):
        [command] = [each for each in self.commands if each["name"] == name]
        [chosen] = [each for each in command["options"] if each["name"] == subcommand]
        return chosen.get("options", [])

    async def use_shortcut(self, account, name, message):
        command = self._command(rules.MESSAGE_COMMAND, name, message.channel)
        data = {**command, "target_id": message.id, "resolved": {"messages": {message.id: message.json()}}}
        return await self._interact(COMMAND, account, message.channel, data)

    async def press(self, account, message, custom_id):
        assert message.reader in (None, account) and not (message.is_dismissed or message.is_deleted)
        data = {"component_type": rules.BUTTON, "custom_id": custom_id}
        return await self._interact(PRESS, account, message.channel, data, message)

    async def submit(self, opener, *texts, file=None):
        """Send the form that answered `opener`, with `texts` in its first text inputs and the others as they were."""
        typed, answers, files = iter(texts), [], {}
        for label in opener.modal["components"]:
            field = label["component"]
            if field["type"] == rules.FILE_UPLOAD:
                files = {each["id"]: each for each in ([self.upload(*file)] if file else [])}
                answer = {"values": list(files)}
            else:
                answer = {"value": next(typed, field.get("value") or "")[: field.get("max_length") or 4000]}
            assert any(answer.values()) or field.get("required") is False, "a required input is empty"
            component = {"type": field["type"], "custom_id": field["custom_id"], **answer}
            answers.append({"type": rules.LABEL, "component": component})
        data = {"custom_id": opener.modal["custom_id"], "components": answers}
        data |= {"resolved": {"attachments": files}} if files else {}
        return await self._interact(SUBMIT, opener.account, opener.channel, data, opener.source)

    async def deliver(self, event):
        """Send a message or an interaction to the bot. A test calls this to send one a second time."""
        if isinstance(event, Interaction):
            event.deliveries += 1
            await self.gateway.dispatch("INTERACTION_CREATE", event.json(self.application_id))
        elif not (server := event.channel.server) or event.only_for:
            await self.gateway.dispatch("MESSAGE_CREATE", event.json(), DIRECT_MESSAGES)
        else:
            named = re.findall(r"<@!?(\d+)>", event.content)
            data = event.json() | {
                "guild_id": server.id,
                "member": event.author.member_json(),
                "mentions": [account.json() for account in (self.bot, *self.accounts) if account.id in named],
                "mention_roles": re.findall(r"<@&(\d+)>", event.content),
            }
            if self.bot.id not in (event.author.id, *named):  # the rest needs the Message Content intent
                data |= {"content": "", "embeds": [], "attachments": [], "components": []}
            await self.gateway.dispatch("MESSAGE_CREATE", data, GUILD_MESSAGES)

    async def publish(self, message):
        """Show a new or changed message. The bot hears of every new one, its own included."""
        if message.author is self.bot and not (message.is_loading or message.is_dismissed):
            for watch in self.watchers:
                watch(message)
        if message not in self.messages:
            self.messages.append(message)
            await self.deliver(message)

    def unanswered(self):
        for interaction in self.interactions:
            if not interaction.response:
                yield f"an interaction of type {interaction.type} was never acknowledged"
            elif (message := interaction.original) and message.is_loading and not message.is_deleted:
                yield "the bot was left thinking"

    def _command(self, kind, name, channel):
        [command] = [each for each in self.commands if (each["type"], each["name"]) == (kind, name)]
        assert (0 if channel.server else 1) in command.get("contexts", [0, 1]), "the command is not offered here"
        return {"id": command["id"], "type": kind, "name": name}

    async def _interact(self, kind, account, channel, data, source=None):
        self.interactions.append(interaction := Interaction(kind, account, channel, data, self.now, source))
        await self.deliver(interaction)
        return interaction


@asynccontextmanager
async def open_fake():
    """On the way out, it fails the test if the bot broke a rule."""
    fake = FakeDiscord()
    application = web.Application()
    application.add_routes([web.get("/gateway", fake.gateway.serve), *Rest(fake).routes()])
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        fake.address = f"127.0.0.1:{runner.addresses[0][1]}"
        yield fake
    finally:
        await runner.cleanup()
    violations = [*fake.violations, *fake.unanswered()]
    assert not violations, violations
