"""The real Slack front, SDK and sockets, against the fake Slack."""

import os
from contextlib import asynccontextmanager

from clozebot.bot.platforms.slack import SlackFront
from slack_fake import open_fake
from talking import until
from worlds import Person, Shown, World


class SlackPerson(Person):
    def __init__(self, world, user):
        super().__init__(user.name)
        self.world, self.user = world, user
        user.on_seen = lambda seen: self.history.append(Shown(*seen))
        self.files = user.files

    async def open_form(self, argument="", name="make"):
        await self.user.command(f"{name} {argument}".strip())
        await until(lambda: self.user.has_form)

    async def send_command(self, name, argument="", *, file=None, person=None):
        if file:  # a command cannot carry one
            await self.open_form(argument, name)
            await self.user.submit(file=self.world.slack.upload(*file))
        else:
            await self.user.command(" ".join(filter(None, [name, argument, person and f"@{person.name}"])))

    async def send_form(self, passage, count):
        await self.open_form()
        await self.user.submit(passage=passage, count=count)

    async def send_filled_form(self, action, **texts):
        await self.user.press(action)
        await until(lambda: self.user.has_form)
        await self.user.submit(**texts)

    async def send_message(self, text):
        await self.user.message(text)

    async def send_mention(self, text):
        self.world.slack.joined.add(self.user.channel)
        await self.user.mention(text)

    async def send_press(self, action):
        await self.user.press(action)


class SlackWorld(World):
    def __init__(self, database_path, generator, slack):
        super().__init__(database_path, generator)
        self.slack = slack
        slack.on_post = lambda seen: self.posts.append(Shown(*seen))

    def person(self, name, *, is_admin=False, **traits):
        return SlackPerson(self, self.slack.user(name, is_admin=is_admin, **traits))

    def pass_time(self, minutes):
        self.slack.pass_time(minutes)

    def ids_of(self, person):
        return [person.user.id, person.user.channel]

    def front(self):
        return front_for(self.slack)


def front_for(slack, **tokens):
    tokens = {"bot_token": slack.bot_token, "app_token": slack.app_token} | tokens
    return SlackFront(**tokens, api_url=slack.env["CLOZEBOT_SLACK_API_URL"])


def clear_proxies(monkeypatch):
    """The SDK would send even loopback traffic to a proxy, since it ignores NO_PROXY."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@asynccontextmanager
async def open_world(database_path, generator, monkeypatch):
    clear_proxies(monkeypatch)
    async with open_fake() as slack:
        world = SlackWorld(database_path, generator, slack)
        try:
            await world.start()
            yield world
        finally:
            await world.stop()
