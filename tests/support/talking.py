"""A user who talks straight to the conversation core."""

import asyncio
import re

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.requests import Channel, Command, Message, Press, Request, Submit
from clozebot.bot.conversation.screens import MAX_CHARACTERS
from samples import PASSAGE


class User:
    def __init__(self, conversation, name="ana", *, workspace="school", is_admin=False, is_personal=False):
        self.conversation, self.is_admin = conversation, is_admin
        self.member = Member("test", workspace, name)
        self.is_personal, self.thread, self.screens, self.posts = is_personal, "", [], []
        self.name, self.channel, self.told = name, "class", []

    @property
    def text(self):
        return self.screens[-1].text

    @property
    def labels(self):
        return [button.label for button in self.screens[-1].buttons]

    def action(self, label):
        return next(button.action for button in self.screens[-1].buttons if button.label == label)

    async def send(self, event):
        async def show(screen):
            assert len(screen.text) <= MAX_CHARACTERS
            assert len(screen.rows) <= 5 and all(len(row) <= 5 for row in screen.rows)
            actions = [button.action for button in screen.buttons]
            assert len(set(actions)) == len(actions) and all(len(action) <= 100 for action in actions)
            assert all(len(button.label) <= 75 for button in screen.buttons)
            self.screens.append(screen)

        async def is_admin():
            return self.is_admin

        async def post(screen):
            self.posts.append(screen)

        async def tell(member, screen):
            self.told.append((member.user, screen.text))

        channel = None if self.is_personal else Channel(self.channel, post, self.thread)
        place = {"channel": channel, "is_personal": self.is_personal}
        await self.conversation.handle(Request(self.member, event, show, is_admin, name=self.name, tell=tell, **place))
        return self.text if self.screens else ""

    async def command(self, name, argument="", upload=None, person=None):
        return await self.send(Command(name, argument, upload, person))

    async def say(self, text):
        return await self.send(Message(text))

    async def force(self, action):
        return await self.send(Press(action))

    async def press(self, *labels):
        for label in labels:
            await self.send(Press(self.action(label)))
        return self.text

    async def fill_in(self, label, **texts):
        """Press the button that opens a form, and submit it with these fields typed in."""
        await self.press(label)
        form = self.screens[-1].form
        return await self.send(Submit(form.action, {field.name: field.value for field in form.fields} | texts))

    async def choose(self, word):
        """Answer with this option, whichever letter it has."""
        return await self.press(re.search(rf"^([A-E])  {word}$", self.text, re.MULTILINE)[1])

    async def make(self, passage=PASSAGE, count="3"):
        return await self.send(Submit("make", {"passage": passage, "count": count}))


async def until(condition, seconds=10):
    async with asyncio.timeout(seconds):
        while not (outcome := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return outcome
