"""`clozebot demo`."""

import asyncio
import sys
from argparse import Namespace
from functools import partial

from clozebot.bot.cli.generate import print_tests
from clozebot.bot.library import demo_passage
from clozebot.bot.settings import load_settings
from clozebot.tools import generate_cloze, parse_passage


def run(arguments: Namespace) -> int | None:
    settings = load_settings()
    if not sys.stdin.isatty():
        generate = partial(generate_cloze, cache=settings.verdict_cache, device=settings.models_device)
        return print_tests([parse_passage(demo_passage(), passage_id="demo")], generate)

    from clozebot.bot.cli.chat import chat
    from clozebot.bot.conversation.requests import Submit

    return asyncio.run(chat(settings, Submit("make", {"passage": demo_passage()}), "me"))
