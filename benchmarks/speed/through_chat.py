"""A teacher's requests to the conversation that every chat front shares, each up to its last screen."""

from collections.abc import Sequence
from contextlib import AsyncExitStack

from benchmarks.speed.inputs import as_json_lines
from benchmarks.speed.interface import Interface, NoWorkDone, require

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.refusals import found
from clozebot.bot.conversation.requests import Command, Event, Message, Press, Request, Submit
from clozebot.bot.conversation.screens import Kind, Screen
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.settings import load_settings
from clozebot.bot.store import open_store
from clozebot.bot.store.database import new_id
from clozebot.tools.cloze import LETTERS, ClozeTest

_TEACHER = Member("benchmark", "school", "teacher")


class Chat(Interface):
    async def open(self, resources: AsyncExitStack) -> None:
        settings = load_settings()
        self._store = await resources.enter_async_context(open_store(settings.database))
        self._conversation = Conversation(self._store, Toolbox.from_settings(settings))

    async def generate(self, passage: str) -> ClozeTest:
        return await self._test_on(await self._timed(Submit("make", {"passage": passage})))

    async def suggest(self, test: ClozeTest, gap: int, place: int) -> Sequence[str]:
        screen = await self._timed(Press(f"swap:{await self._stored(test)}:{gap}:{place}"))
        return [button.label for button in screen.buttons if button.action.startswith("use:")]

    async def replace(self, test: ClozeTest, gap: int, place: int, word: str) -> ClozeTest:
        form = Submit(f"type:{await self._stored(test)}:{gap}", {"old": LETTERS[place], "new": word})
        return await self._test_on(await self._timed(form))

    async def judge(self, tests: list[ClozeTest]) -> list[ClozeTest]:
        return await self._findings_on(await self._timed(Command("judge", as_json_lines(tests))))

    async def solve(self, tests: list[ClozeTest], solver: str) -> list[ClozeTest]:
        label = {"mlm": "Solve it", "ngram": "Solve with n-grams"}[solver]
        with self.timing():  # a paste and a press, since the n-gram solver has no command
            screen = await self._send(_press(await self._send(Message(as_json_lines(tests))), label))
        return await self._findings_on(screen)

    async def export(self, tests: list[ClozeTest], to: str) -> list[bytes]:
        await self._send(Command("import", as_json_lines(tests)))
        return [file.content for file in (await self._timed(Command("export", to))).files]

    async def quiz(self, tests: list[ClozeTest]) -> int:
        draft = await self._send(Command("import", as_json_lines(tests)))
        screen, score = await self._send(Press(f"start:{_id_after('export', draft)}")), 0
        for item in (item for test in tests for item in test.gaps):
            feedback = await self._timed(_press(screen, LETTERS[item.key_place]))
            score += feedback.blocks[0].kind is Kind.RIGHT
            screen = await self._send(Press(f"next:{_id_after('next', feedback)}"))
        return score

    async def _send(self, event: Event) -> Screen:
        screens: list[Screen] = []

        async def show(screen: Screen) -> None:
            screens.append(screen)

        async def is_admin() -> bool:
            return True

        await self._conversation.handle(Request(_TEACHER, event, show, is_admin))
        last = screens[-1]
        require(not (last.is_refusal or last.is_setback or last.is_progress), last.text)
        return last

    async def _timed(self, event: Event) -> Screen:
        with self.timing():
            return await self._send(event)

    async def _stored(self, test: ClozeTest) -> str:
        """A new draft, for which no suggestions are kept yet."""
        return (await self._store.tests.add(new_id(), _TEACHER, test)).id

    async def _test_on(self, screen: Screen) -> ClozeTest:
        return found(await self._store.tests.get(_TEACHER, _id_after(("export", "swap"), screen))).test

    async def _findings_on(self, screen: Screen) -> list[ClozeTest]:
        return found(await self._store.checks.get(_TEACHER, _id_after("import", screen))).result or []


def _press(screen: Screen, label: str) -> Press:
    for button in screen.buttons:
        if button.label == label:
            return Press(button.action)
    raise NoWorkDone(f"There is no button “{label}” under: {screen.text[:200]}")


def _id_after(verbs: str | tuple[str, ...], screen: Screen) -> str:
    for button in screen.buttons:
        if button.action.startswith(verbs):
            return button.action.split(":")[1]
    raise NoWorkDone(f"There is no {verbs} button under: {screen.text[:200]}")
