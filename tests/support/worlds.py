"""What the shared scenarios need from a platform: a running bot, and people who use it as they really would."""

import asyncio
import re
import sqlite3
from abc import ABC, abstractmethod
from contextlib import asynccontextmanager, closing
from typing import NamedTuple

from clocks import Clock
from clozebot.bot.agent import conversation_with_agent
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.platforms.service import serve
from clozebot.bot.store import open_store
from samples import PASSAGE
from talking import until


class Shown(NamedTuple):
    """A message as its reader sees it: markup applied and gone, and each run of white space one space."""

    text: str
    buttons: dict[str, str]
    """Each label's action."""

    @property
    def is_progress(self):
        return "Cancel" in self.buttons or (not self.buttons and self.text.endswith("…"))


class Person(ABC):
    """Each act waits for the bot's answer and returns its text. With `wait=False`, progress is answer enough."""

    def __init__(self, name):
        self.name = name
        self.history: list[Shown] = []
        """All that was shown to this person alone, edits included."""
        self.files: dict[str, bytes] = {}
        """All that was sent to this person alone."""

    @property
    def screen(self):
        return self.history[-1]

    @abstractmethod
    async def send_command(self, name, argument="", *, file=None, person=None):
        """A slash command in the class's channel. `file` is (name, bytes), and `person` another Person."""

    @abstractmethod
    async def send_form(self, passage, count):
        """Open the form with the make command, fill it in and submit it."""

    @abstractmethod
    async def send_filled_form(self, action, **texts):
        """Press the button that opens a form, and submit it with these fields typed in and the others as they are."""

    @abstractmethod
    async def send_message(self, text):
        """A direct message to the bot."""

    @abstractmethod
    async def send_press(self, action):
        """Press the button with this action, on the newest message that this person can see with it.

        If there is none, forge the press on any message of theirs, or on the newest post.
        """

    async def mention(self, text):
        """Name the bot in the class's channel, and open its answer."""
        before = len(self.world.posts)
        await self.send_mention(text)
        await until(lambda: len(self.world.posts) > before)
        return await self.force(self.world.posts[-1].buttons["Open"])

    async def start_posted(self):
        """Begin the newest posted test."""
        return await self.force(self.world.posts[-1].buttons["Start"])

    async def command(self, name, argument="", **more):
        return await self.answer_to(self.send_command(name, argument, **more))

    async def make(self, passage=PASSAGE, count="3", *, wait=True):
        return await self.answer_to(self.send_form(passage, count), wait=wait)

    async def fill_in(self, label, **texts):
        return await self.answer_to(self.send_filled_form(self.screen.buttons[label], **texts))

    async def choose(self, word):
        """Answer with this option, whichever letter it has."""
        return await self.press(re.search(rf"\b([A-E]) {word}\b", self.screen.text.rpartition("Which word")[2])[1])

    async def received(self, *names):
        await until(lambda: self.files.keys() >= set(names))
        return [self.files[name] for name in names]

    async def paste(self, text):
        return await self.answer_to(self.send_message(text))

    async def force(self, action, *, wait=True):
        return await self.answer_to(self.send_press(action), wait=wait)

    async def press(self, *labels, wait=True):
        for label in labels:
            await self.force(self.screen.buttons[label], wait=wait)
        return self.screen.text

    async def answer_to(self, sending, *, wait=True):
        before = len(self.history)
        await sending
        await until(
            lambda: len(self.history) > before and not (wait and self.screen.is_progress), self.world.patience_seconds
        )
        return self.screen.text


class World(ABC):
    """A bot with a real store, on one platform."""

    patience_seconds = 10
    has_direct_messages = True

    def __init__(self, database_path, generator):
        self.database_path, self.generator = database_path, generator
        self.posts: list[Shown] = []
        """All that a whole channel could see, edits included."""
        self.clock = Clock()
        self._bot = None

    @abstractmethod
    def person(self, name, *, is_admin=False) -> Person:
        """A member of the class's workspace, with `world` set to this."""

    @abstractmethod
    def pass_time(self, minutes):
        """Move the platform's clock on, so that its tokens and URLs age."""

    @abstractmethod
    def front(self):
        """A new front, pointed at the fake platform."""

    def ids_of(self, person):
        """The platform's ids for this person and their class."""
        return []

    @asynccontextmanager
    async def conversation(self):
        async with open_store(self.database_path, self.clock) as store:
            yield conversation_with_agent(store, self.generator.toolbox, JobQueue(report_seconds=0.05))

    async def start(self):
        front = self.front()

        async def run():
            async with self.conversation() as conversation:
                await serve([front], conversation, self.database_path.with_name("heartbeat"))

        self._bot = asyncio.create_task(run())
        await until(lambda: front.is_connected or (self._bot.done() and self._bot.result()))

    async def stop(self):
        if self._bot:
            self._bot.cancel()
            await asyncio.wait([self._bot])

    async def restart(self):
        await self.stop()
        await self.start()


def departures(database_path):
    """The workspaces whose data waits to be deleted."""
    with closing(sqlite3.connect(database_path)) as connection:
        return [workspace for (workspace,) in connection.execute("SELECT workspace FROM departures")]
