"""People in a server of the fake Discord, where the bot runs on the real discord.py."""

import re
from contextlib import asynccontextmanager

import discord
import yarl

import discord_rules as rules
from clozebot.bot.platforms.discord import DiscordFront
from discord_fake import open_fake
from discord_objects import ADMINISTRATOR, EVERYDAY
from talking import until
from worlds import Person, Shown, World


class DiscordUser(Person):
    """Commands go to `channel`, which a test may change. Each `send_` method returns the event that it caused."""

    def __init__(self, world, name, permissions):
        super().__init__(name)
        self.world, self._fake = world, world.fake
        self.account = world.fake.add_account(name, permissions=permissions)
        self.channel = world.fake.channel

    @property
    def direct_channel(self):
        return self._fake.direct_channel(self.account)

    async def send_command(self, name, argument="", *, file=None, person=None):
        options = self._fake.options_of("cloze", name)
        given = {rules.ATTACHMENT: file, rules.USER: person and person.account}
        values = {option["name"]: given[option["type"]] for option in options if given.get(option["type"])}
        values |= _in_fields(argument, options)
        # Last first, since a client sends them in whatever order they were filled in.
        return await self._fake.use_command(self.account, self.channel, "cloze", name, **dict(reversed(values.items())))

    async def open_form(self, argument=""):
        """Returns the interaction that holds the form."""
        seen = len(self.history)
        opener = await self.send_command("make", argument)
        await until(lambda: opener.modal or self.history[seen:])
        if not opener.modal:  # the machine is busy, and the bot had to defer
            opener = await self.send_press(self.history.pop().buttons["Open the form"])
            await until(lambda: opener.modal)
        return opener

    async def send_form(self, passage, count):
        return await self._fake.submit(await self.open_form(), passage, count)

    async def send_filled_form(self, action, **texts):
        seen, opener = len(self.history), await self.send_press(action)
        await until(lambda: opener.modal or self.history[seen:])
        if not opener.modal:  # the machine is busy, and the bot had to defer
            return await self.send_filled_form(self.history.pop().buttons["Open the form"], **texts)
        fields = [label["component"] for label in opener.modal["components"]]
        return await self._fake.submit(opener, *(texts.get(f["custom_id"], f.get("value") or "") for f in fields))

    async def send_message(self, text, **more):
        return await self._fake.say(self.account, self.direct_channel, text, **more)

    async def send_mention(self, text):
        await self._fake.say(self.account, self._fake.channel, f"<@{self._fake.bot.id}> {text}")

    async def send_press(self, action):
        visible = [
            message
            for message in reversed(self._fake.messages)
            if message.author is self._fake.bot
            and message.reader in (None, self.account)
            and not (message.is_dismissed or message.is_deleted)
        ]
        with_button = [message for message in visible if action in message.buttons.values()]
        here = [message for message in visible if message.channel is self.channel]
        return await self._fake.press(self.account, (with_button or here or visible)[0], action)


def _in_fields(argument, options):
    """What would be typed as one line elsewhere, put into the command's own fields."""
    bare, *named = re.split(r"\b(\w+)=", argument)
    values, words = dict(zip(named[::2], map(str.strip, named[1::2]), strict=True)), bare.split()
    for option in options:
        choices = [choice["value"] for choice in option.get("choices", [])]
        fitting = [word for word in words if word in choices or (option["type"] == rules.INTEGER and word.isdecimal())]
        if fitting:
            words.remove(values.setdefault(option["name"], fitting[0]))
    if words:
        free = next(each for each in options if each["type"] == rules.STRING and not each.get("choices"))
        values[free["name"]] = " ".join(words)
    return values


class DiscordWorld(World):
    """Left unstarted, it supplies people for a bot that runs in another process."""

    def __init__(self, database_path, generator, fake):
        super().__init__(database_path, generator)
        self.fake = fake
        self._people = {}
        fake.watchers.append(self._record)

    def person(self, name, *, is_admin=False):
        person = DiscordUser(self, name, EVERYDAY | ADMINISTRATOR * is_admin)
        self._people[person.account] = person
        return person

    def pass_time(self, minutes):
        self.fake.pass_time(60 * minutes)

    def ids_of(self, person):
        return [str(each.id) for each in (person.account, person.channel, person.channel.server)]

    def front(self):
        return DiscordFront(self.fake.token)

    def _record(self, message):
        if message.attachments:
            for file in message.attachments:
                self._people[message.reader].files[file["filename"]] = self.fake.files[file["id"]][0]
            return
        seen = self._people[message.reader].history if message.reader else self.posts
        seen.append(Shown(" ".join(message.text.split()), message.buttons))


def point_at(fake, monkeypatch):
    monkeypatch.setattr(discord.http.Route, "BASE", fake.api_url)
    monkeypatch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(fake.gateway_url))


@asynccontextmanager
async def open_world(database_path, generator, monkeypatch):
    async with open_fake() as fake:
        point_at(fake, monkeypatch)
        world = DiscordWorld(database_path, generator, fake)
        try:
            await world.start()
            yield world
        finally:
            await world.stop()
