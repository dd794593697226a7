"""`clozebot export`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from clozebot.tools import InputError, parse_test_file, read_tests
from clozebot.tools.export import FORMATS, export_tests
from clozebot.tools.export.saving import save_files
from clozebot.tools.formats.limits import MAX_FILE_BYTES
from clozebot.tools.formats.plain_text import plural

_NEXT_STEPS = {
    "moodle": "In Moodle: Question bank > Import > Moodle XML format.",
    "canvas": "In Canvas: Settings > Import Course Content > QTI .zip file.",
    "anki": "In Anki: File > Import.",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a typed test, .jsonl, .json or .xml; - for standard input")
    parser.add_argument("--to", required=True, type=str.lower, choices=FORMATS, help="the format to write")
    parser.add_argument(
        "--out", required=True, metavar="PATH", help="a file or a folder; pdf and docx add version B and the key"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="orders version B's options (default: 0)")
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def run(arguments: Namespace) -> int:
    out = _destination(arguments.out)
    source = None if arguments.file == "-" else Path(arguments.file)
    tests = read_tests(source) if source else parse_test_file(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "")
    # `generate` gives a test with no gaps for a passage that has no sound one, and that should not stop a batch.
    usable = [test for test in tests if test.gaps] or tests
    files = export_tests(usable, arguments.to, seed=arguments.seed)
    paths = save_files(files, out, overwrite=arguments.force, source=source)
    print(*paths, sep="\n", flush=True)

    notes = [_NEXT_STEPS.get(arguments.to, "These are version A, version B and the key.")]
    if left_out := len(tests) - len(usable):
        notes.append(f"Left out {plural(left_out, 'test')} with no gaps.")
    items = [item for test in usable for item in test.gaps]
    if solved := sum(item.answer is None for item in items):
        notes.append(f"The key to {plural(solved, 'gap')} is the solver's answer. Check it.")
    if disputed := sum(item.disputed for item in items):
        notes.append(f"The solver disputes the key to {plural(disputed, 'gap')}. Check it.")
    print(*notes, file=sys.stderr)
    return 0


def _destination(out: str) -> Path:
    if out in ("", "-"):
        raise InputError("--out needs the name of a file or a folder.")
    if out.endswith(("/", "\\")) and not Path(out).is_dir():
        raise InputError(f"There is no folder {out}. Make it, or choose another.")
    return Path(out)
