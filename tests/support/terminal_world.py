"""People who each sit at a `clozebot chat` of their own, on one database."""

import asyncio
import io
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from clozebot.bot.conversation.requests import Message, Press
from clozebot.bot.platforms.terminal import Terminal
from clozebot.bot.platforms.terminal.drawing import keys_for
from talking import until
from worlds import Person, Shown, World


class Typist(Person):
    """Stands on both sides of the terminal: it is its keyboard, and reads what each screen printed."""

    def __init__(self, world, name, is_admin):
        super().__init__(name)
        self.world, self._is_admin = world, is_admin
        self._output = io.StringIO()
        self._typed = asyncio.Queue()
        self._terminal, self._keys, self._form = None, {}, None

    async def line(self, prompt):
        return await self._typed.get()

    paragraphs = line

    async def handle(self, request):
        async def show(screen):
            shown = await self._printed(request.show, screen)
            self.files |= {file.name: Path(file.name).read_bytes() for file in screen.files}  # noqa: ASYNC240
            self._form = screen.form
            if not screen.form:
                self.history.append(shown)
            if not (screen.is_refusal or screen.is_progress):
                self._keys = {button.action: key for key, button in keys_for(screen).items()}

        async def post(screen):
            self.world.posts.append(await self._printed(request.channel.post, screen))

        if request.event != Message(""):
            await self.world.running.handle(replace(request, show=show, channel=request.channel._replace(post=post)))

    async def send_command(self, name, argument="", *, file=None, person=None):
        if file:
            Path(file[0]).write_bytes(file[1])  # noqa: ASYNC240
        self._type(f"/{name} {argument} {file[0] if file else person.name if person else ''}")

    async def send_form(self, passage, count):
        self._type("/make", passage, count)

    async def send_filled_form(self, action, **texts):
        await self.send_press(action)
        form = await until(lambda: self._form)
        self._type(*(texts.get(field.name, "") for field in form.fields if not field.value))

    async def send_message(self, text):
        self._type(text)

    async def send_press(self, action):
        self._type()
        if key := self._keys.get(action):
            self._keys = {}
            self._type(key)
        else:
            self.world.start_task(self._terminal.send(Press(action)))

    async def mention(self, text):
        return await self.paste(text)

    async def start_posted(self):
        await self.command("tests")
        return await self.press("Open 1", "Start")

    def hang_up(self):
        self._terminal, self._keys = None, {}

    def _type(self, *lines):
        if self._terminal is None:
            console = Console(file=self._output, width=100, highlight=False, emoji=False)
            self._terminal = Terminal(self, console, self, self.name, is_teacher=self._is_admin)
            self.world.start_task(self._terminal.run(Message("")))
        for line in lines:
            self._typed.put_nowait(line)

    async def _printed(self, draw, screen):
        start = self._output.tell()
        await draw(screen)
        text = (
            screen.text if screen.is_progress else self._output.getvalue()[start:]
        )  # a status line needs a real screen
        return Shown(" ".join(text.split()), {button.label: button.action for button in screen.buttons})


class TerminalWorld(World):
    has_direct_messages = False

    def __init__(self, database_path, generator):
        super().__init__(database_path, generator)
        self._people, self._tasks, self._open = [], [], AsyncExitStack()

    def person(self, name, *, is_admin=False):
        self._people.append(Typist(self, name, is_admin))
        return self._people[-1]

    def pass_time(self, minutes):
        """Nothing in a terminal expires."""

    def front(self):
        raise NotImplementedError("each person runs a terminal of their own")

    def start_task(self, work):
        self._tasks.append(asyncio.create_task(work))

    async def start(self):
        self.running = await self._open.enter_async_context(self.conversation())

    async def stop(self):
        for task in self._tasks:
            task.cancel()
        outcomes = await asyncio.gather(*self._tasks, return_exceptions=True)
        self._tasks.clear()
        for person in self._people:
            person.hang_up()
        await self._open.aclose()
        assert not [outcome for outcome in outcomes if isinstance(outcome, Exception)]


@asynccontextmanager
async def open_world(database_path, generator, monkeypatch):
    world = TerminalWorld(database_path, generator)
    await world.start()
    try:
        yield world
    finally:
        await world.stop()
