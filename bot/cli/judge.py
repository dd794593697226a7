"""`clozebot judge`."""

from argparse import Namespace
from functools import partial

from clozebot.bot.cli.checking import print_checked
from clozebot.bot.settings import load_settings
from clozebot.tools import InputError, judge_tests


def run(arguments: Namespace) -> None:
    settings = load_settings()
    llm = None if arguments.judge == "local" else settings.llm
    if llm is None and (arguments.judge == "llm" or arguments.prompt):
        raise InputError("That needs the LLM judge. Set CLOZEBOT_LLM_MODEL, and leave out --judge local.")
    judge = partial(
        judge_tests, llm=llm, seed=arguments.seed, cache=settings.verdict_cache, device=settings.models_device
    )
    print_checked(arguments, partial(judge, prompt=arguments.prompt) if arguments.prompt else judge)
