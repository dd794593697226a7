"""One request to the agent. Tools learn who is asking from this alone, never from their arguments."""

import asyncio
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.requests import Command, Press, Request, Submit
from clozebot.bot.conversation.screens import File, Screen, button
from clozebot.bot.store import Store
from clozebot.bot.store.recent import Thing
from clozebot.tools.errors import InputError
from clozebot.tools.llm import LLM

# Enough to tell six things apart, and short enough for a small model to copy.
ID_CHARACTERS = 6


class Halt(Exception):
    """A job failed or was cancelled. Its screen says so, and the model gets no chance to start it again."""


@dataclass
class Turn:
    request: Request
    store: Store
    conversation: Conversation
    llm: LLM
    screen: Screen | None = None
    """What the latest tool drew."""
    refusal: str = ""
    """Why the latest tool did nothing, if so."""
    picked: Thing | None = None
    files: dict[str, File] = field(default_factory=dict)
    """Of every screen, since only the last one is shown."""
    screens: int = 0
    model_seconds: float = 0
    calls_due: list[str | None] = field(default_factory=list)
    """The ids of the tool calls that have yet to finish, in the model's order."""
    call_finished: asyncio.Condition = field(default_factory=asyncio.Condition)

    async def press(self, verb: str, *arguments: str | int) -> str:
        return await self.do(Press(button("", verb, *arguments).action))

    async def do(self, event: Command | Press | Submit) -> str:
        """Act as the user, with every check that they would meet. Returns only the screen's id."""
        if screen := await self.conversation.route(replace(self.request, event=event)):
            self.screen, self.refusal = screen, ""
            self.screens += 1
            self.files |= {file.name: file for file in screen.files}
        if screen is None or screen.is_setback:
            raise Halt
        return f"Shown to the user as screen {self.screens}."

    async def pick(self, given_id: str) -> None:
        """Only one of the user's own recent things can be named."""
        things = await self.store.recent.things(self.request.member)
        self.picked = next((thing for thing in things if thing.id[:ID_CHARACTERS] == given_id.strip()), None)
        if self.picked is None:
            raise InputError("You have no recent passage or test with that id.")

    async def find(self, *kinds: str) -> Thing:
        """The picked thing, or else the newest of these kinds."""
        for thing in [self.picked] if self.picked else await self.store.recent.things(self.request.member):
            if thing.kind in kinds:
                return thing
        advice = "Make one from a passage first." if kinds == ("test",) else "Paste one, or attach a file."
        raise InputError(f"You have no {kinds[0]} to work on. {advice}")

    async def with_test_open(self) -> Self:
        """Makes the test that is meant the one that a teacher's commands work on."""
        await self.conversation.desk.find(self.request, (await self.find("test")).id)
        return self

    async def situation(self) -> str:
        things = await self.store.recent.things(self.request.member)
        # An id that is not needed is only something for a small model to garble.
        stored = [f"a {thing.kind}" + f" (id {thing.id[:ID_CHARACTERS]})" * (len(things) > 1) for thing in things]
        return f"Today is {date.today()}. The user has, newest first: {', '.join(stored) or 'nothing'}."
