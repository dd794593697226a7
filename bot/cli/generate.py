"""`clozebot generate`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from clozebot.bot.cli.progress import progress_on_stderr
from clozebot.bot.settings import load_settings
from clozebot.tools import (
    ClozeTest,
    Passage,
    as_text,
    describe,
    generate_cloze,
    hard_words,
    parse_passage_file,
    read_passages,
)
from clozebot.tools.cache import CachedResult
from clozebot.tools.formats.limits import MAX_FILE_BYTES
from clozebot.tools.generate import choose_alpha, parse_gap_count
from clozebot.tools.generate.wishes import parse_wishes

_HARD_WORDS = TypeAdapter(list[tuple[str, str]])


def passages_in(file: str) -> list[Passage]:
    return parse_passage_file(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "") if file == "-" else read_passages(file)


def run(arguments: Namespace) -> int:
    # Reading a passage loads the language check, so what can be refused without it comes first.
    count = None if arguments.count is None else parse_gap_count(arguments.count)
    choose_alpha(arguments.method, arguments.alpha)
    parse_wishes(arguments.words, arguments.level, arguments.options, arguments.mix)
    settings, passages = load_settings(), passages_in(arguments.file)
    options = {
        name: getattr(arguments, name) for name in ("method", "alpha", "words", "level", "options", "mix", "seed")
    }
    llm = None if arguments.no_llm else settings.llm
    generate = partial(
        generate_cloze, count=count, llm=llm, cache=settings.verdict_cache, device=settings.models_device
    )
    return print_tests(
        passages, partial(generate, **options), arguments.format, arguments.level, settings.verdict_cache
    )


def print_tests(
    passages: list[Passage],
    generate: Callable[..., ClozeTest],
    output: str = "text",
    level: str | None = None,
    cache: Path | None = None,
) -> int:
    """Print each test as soon as it is made. The exit code is 1 if no passage gave a gap."""
    made_any = False
    for passage in passages:
        label = f"{passage.id}: " if len(passages) > 1 else ""
        with progress_on_stderr(label) as progress:
            test = generate(passage, progress=progress)
        if output == "jsonl":
            print(test.model_dump_json(), flush=True)
        elif test.gaps:
            print(f"=== {passage.id}\n\n{as_text(test)}\n" if label else as_text(test), flush=True)
        print(label + describe(test), file=sys.stderr)
        if level and (hard := _hard_words(passage.text, level, cache)):
            print(
                f"{label}Above {level.upper()}: {', '.join(f'{word} ({own})' for word, own in hard)}", file=sys.stderr
            )
        made_any |= bool(test.gaps)
    return 0 if made_any else 1


def _hard_words(text: str, level: str, cache: Path | None) -> list[tuple[str, str]]:
    """Cached with the test, since the word lists' library imports spaCy, and that imports torch."""
    return CachedResult(cache, _HARD_WORDS, "hard words", text, level).get(lambda: hard_words(text, level))
