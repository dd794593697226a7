"""What `clozebot solve` and `clozebot judge` share: reading the tests, and printing results as they come."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from clozebot.bot.classroom.excerpts import paginate
from clozebot.bot.cli.progress import progress_on_stderr
from clozebot.tools import ClozeTest, parse_test_file, read_tests
from clozebot.tools.formats.findings import findings_as_text, summary
from clozebot.tools.formats.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from clozebot.bot.conversation.toolbox import Checker

# One-sentence tests are several times faster in a batch.
_BATCH_CHARACTERS = 8_000


def print_checked(arguments: Namespace, check: Checker) -> None:
    if arguments.file == "-":
        tests = parse_test_file(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "")
    else:
        tests = read_tests(arguments.file)
    done: list[ClozeTest] = []
    for batch in paginate(tests, lambda test: len(test.text), _BATCH_CHARACTERS):
        with progress_on_stderr(f"{len(done):,} of {len(tests):,} done: " if done else "") as progress:
            checked = check(batch, progress=progress)
        if arguments.format == "jsonl":
            print(*(test.model_dump_json() for test in checked), sep="\n", flush=True)
        else:
            print(findings_as_text(checked, among=tests), end="\n\n", flush=True)
        done += checked
    print(summary(done), file=sys.stderr)
