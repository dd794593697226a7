"""`clozebot demo`."""

import asyncio
import sys
from argparse import Namespace
from functools import partial

from clozebot.bot.cli.chat import chat
from clozebot.bot.cli.generate import print_tests
from clozebot.bot.conversation.requests import Submit
from clozebot.bot.library import demo_passage
from clozebot.bot.settings import load_settings
from clozebot.tools import generate_cloze, parse_passage


def run(arguments: Namespace) -> int | None:
    if not sys.stdin.isatty():
        return print_tests(
            [parse_passage(demo_passage(), passage_id="demo")],
            partial(generate_cloze, device=load_settings().models_device),
        )
    return asyncio.run(chat(load_settings(), Submit("make", {"passage": demo_passage()}), "me"))
