"""`clozebot assess`."""

from argparse import Namespace

from clozebot.bot.cli.generate import passages_in
from clozebot.bot.cli.progress import progress_on_stderr
from clozebot.bot.settings import load_settings
from clozebot.tools import assess_passage, describe_suitability


def run(arguments: Namespace) -> int:
    settings, passages = load_settings(), passages_in(arguments.file)
    for passage in passages:
        label = f"{passage.id}: " if len(passages) > 1 else ""
        with progress_on_stderr(label) as progress:
            found = assess_passage(passage, device=settings.models_device, progress=progress)
        if arguments.format == "jsonl":
            print(found.model_dump_json(), flush=True)
        else:
            print(label + describe_suitability(found) + (f"\n\n{found.excerpt}\n" if found.excerpt else ""), flush=True)
    return 0
