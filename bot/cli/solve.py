"""`clozebot solve`."""

from argparse import Namespace
from functools import partial

from clozebot.bot.cli.checking import print_checked
from clozebot.bot.settings import load_settings
from clozebot.tools import solve_tests


def run(arguments: Namespace) -> None:
    solver = arguments.solver or ("ngram" if arguments.store or arguments.published else "mlm")
    settings = load_settings()
    solve = partial(solve_tests, solver=solver, store=arguments.store, published=arguments.published)
    print_checked(arguments, partial(solve, cache=settings.verdict_cache, device=settings.models_device))
