"""The bot in a terminal: one local workspace, and one user at a time."""

import asyncio
import os
import re
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

from rich.console import Console

from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.recipes import recipe_fields
from clozebot.bot.conversation.commands import OptionKind, is_command, parse_command, takes
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.requests import Channel, Command, Event, Message, Person, Press, Request, Submit, Upload
from clozebot.bot.conversation.screens import Button, FieldKind, Form, Screen, note
from clozebot.bot.local_zone import local_zone
from clozebot.bot.platforms.terminal.drawing import draw, keys_for
from clozebot.bot.platforms.terminal.keyboard import Keyboard
from clozebot.bot.platforms.terminal.saving import save_here
from clozebot.bot.status_line import StatusLine
from clozebot.tools.formats.passages import read_file

_QUIT = ("/quit", "/exit", "quit", "exit", "q")
_MAX_ARGUMENT_CHARACTERS = 600
_FILE_NAME = re.compile(r".{0,250}\w\.\w{2,5}['\"]?")
_MAX_SLIP_CHARACTERS = 3


class Terminal:
    def __init__(
        self, conversation: Conversation, console: Console, keyboard: Keyboard, user: str, *, is_teacher: bool = False
    ) -> None:
        self._conversation, self._console, self._keyboard = conversation, console, keyboard
        self._member = Member("terminal", "local", user.strip().casefold())
        self._name, self._is_teacher = user.strip(), is_teacher
        self._screen = Screen([])
        self._status = StatusLine(console)

    async def run(self, first: Event) -> None:
        """Answer `first`, and then what the user types, until they leave."""
        with suppress(EOFError):
            await self.send(first)
            while True:
                if form := self._screen.form:
                    self._screen = Screen([])
                    await self.send(await self._fill_in(form))
                elif (line := (await self._keyboard.line("> ")).strip()).lower() in _QUIT:
                    return
                elif event := self._event_for(line):
                    await self.send(event)
                else:
                    self._console.print("Type one of the choices in brackets, /help or /quit.", markup=False)

    async def send(self, event: Event) -> None:
        try:
            request = Request(
                self._member,
                event,
                self._show,
                self._is_admin,
                channel=Channel("terminal", self._post),
                name=self._name,
                time_zone=_time_zone,
            )
            await self._conversation.handle(request)
        finally:
            self._status.close()

    async def _is_admin(self) -> bool:
        return self._is_teacher

    async def _post(self, screen: Screen) -> None:
        self._console.print("\nOthers find this under /tests:", style="dim")
        draw(self._console, screen, with_buttons=False)

    async def _show(self, screen: Screen) -> None:
        if screen.is_progress:
            self._status.show(f"{screen.blocks[-1].text} (Ctrl-C stops)")
            return
        self._status.close()
        stays = screen.is_refusal and bool(self._screen.buttons)
        if screen.files:
            screen = replace(screen, blocks=[*screen.blocks, note(await asyncio.to_thread(save_here, screen.files))])
        if not screen.form:
            draw(self._console, screen, with_buttons=not stays)
        if not stays:
            self._screen = screen

    def _event_for(self, line: str) -> Event | None:
        if button := self._button_for(line.lower().strip("().")):
            return Press(button.action)
        if _is_file(line):
            return Message("", _upload(line))
        if line.startswith("/"):
            return _with_person(_with_file(parse_command(line[1:])))
        # A slip of the finger should not take the question off the screen.
        is_one_word = line.isascii() and " " not in line and not is_command(parse_command(line or "?"))
        is_slip = is_one_word and (len(line) <= _MAX_SLIP_CHARACTERS or "a" in keys_for(self._screen))
        return None if is_slip else Message(line)

    def _button_for(self, typed: str) -> Button | None:
        buttons = self._screen.buttons
        if not typed:
            return next((button for button in buttons if button.is_primary), None)
        return ({button.label.lower(): button for button in buttons} | keys_for(self._screen)).get(typed)

    async def _fill_in(self, form: Form) -> Submit:
        values, upload = {}, None
        for field in form.fields:
            if field.kind is FieldKind.PARAGRAPHS:
                values[field.name] = await self._keyboard.paragraphs(field.label)
            elif field.kind is FieldKind.LINE:
                is_settled = field.value or field.is_extra
                values[field.name] = field.value if is_settled else await self._keyboard.line(f"{field.label}: ")
            elif not any(values.values()) and (path := await self._keyboard.line(f"{field.label}: ")):
                upload = _upload(path)
        return Submit(form.action, values, upload)


async def _time_zone() -> str | None:
    return local_zone().key


def _with_file(command: Command) -> Command:
    """`/make 8 B1 story.pdf` and `/make story.pdf 8` name a file where a chat would attach one."""
    if not takes(command, OptionKind.FILE) or command.name == "ask" or len(command.argument) > _MAX_ARGUMENT_CHARACTERS:
        return command
    words = list(re.finditer(r"\S+", typed := command.argument))
    # A file's name can hold spaces, so the longest run of words that names one is taken.
    runs = [(first.start(), last.end()) for first, last in combinations_with_replacement(words, 2)]
    runs = [(start, end) for start, end in runs if recipe_fields(f"{typed[:start]} {typed[end:]}") is not None]
    existing = [run for run in runs if _is_file(typed[slice(*run)])]
    misspelt = [run for run in runs if _FILE_NAME.fullmatch(typed[slice(*run)])]
    if run := max(existing, key=_length, default=None) or min(misspelt, key=_length, default=None):
        return Command(command.name, f"{typed[: run[0]]} {typed[run[1] :]}".strip(), _upload(typed[slice(*run)]))
    return command


def _length(run: tuple[int, int]) -> int:
    return run[1] - run[0]


def _with_person(command: Command) -> Command:
    """`/teachers add Ben` names the user whom `--as Ben` picks."""
    change, _, name = command.argument.partition(" ")
    if takes(command, OptionKind.PERSON) and (name := name.strip().removeprefix("@")):
        return Command(command.name, change, person=Person(name.casefold(), name))
    return command


def _path(typed: str) -> Path:
    """A terminal quotes or escapes a file that is dragged onto it."""
    return Path(os.path.expanduser(typed.strip().strip("'\"").replace("\\ ", " ")))  # noqa: PTH111 (never raises)


def _is_file(typed: str) -> bool:
    return os.path.isfile(_path(typed))  # noqa: PTH113 (never raises)


def _upload(typed: str) -> Upload:
    path = _path(typed)
    return Upload(path.name, 0, lambda: asyncio.to_thread(read_file, path))
