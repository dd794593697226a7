"""`clozebot chat`."""

import asyncio
import sys
from argparse import Namespace

from rich.console import Console

from clozebot.bot.agent import conversation_with_agent
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.conversation.requests import Command, Event
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.logs import start_logging
from clozebot.bot.platforms.terminal import Terminal
from clozebot.bot.platforms.terminal.keyboard import InteractiveKeyboard, PipedKeyboard
from clozebot.bot.settings import Settings, load_settings
from clozebot.bot.store import open_store


def run(arguments: Namespace) -> None:
    start_logging()
    asyncio.run(chat(load_settings(), Command("help"), arguments.user, is_teacher=arguments.teacher))


async def chat(settings: Settings, first: Event, user: str, *, is_teacher: bool = False) -> None:
    console = Console(highlight=False, emoji=False)
    keyboard = InteractiveKeyboard(console) if sys.stdin.isatty() else PipedKeyboard(console)
    async with open_store(settings.database) as store:
        conversation = conversation_with_agent(store, Toolbox.from_settings(settings), JobQueue(report_seconds=0.2))
        await store.erasure.expire()
        console.print("Type /quit to leave. Your answers are saved as you go.", style="dim")
        await Terminal(conversation, console, keyboard, user, is_teacher=is_teacher).run(first)
