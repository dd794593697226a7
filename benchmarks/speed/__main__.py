"""Time every feature through every interface that offers it, and print the tables of docs/speed.md.

Run `clozebot doctor --download` first, and keep the machine otherwise idle. The exit code is 1 if a step did not do
its work; a missed target does not change it.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.speed.feature_table import feature_table
from benchmarks.speed.hardware import hardware
from benchmarks.speed.inputs import read_workloads
from benchmarks.speed.results import CHOICES, measure
from benchmarks.speed.target_table import target_table

from clozebot.tools import InputError

_METHOD = """\
A command's time includes its start and any loading. Python, MCP and chat are timed warm, on text that the process has
not seen; chat is the conversation that all fronts share, without a platform. A small time is the median of up to three
inputs, and a large one is a single run. A dash marks a feature that the interface does not offer."""


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("passages", type=Path, help="a .jsonl file of at least 4,500 words")
    parser.add_argument("tests", type=Path, help="a .jsonl file with at least 28 tests of 15 items and their keys")
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        choices=[name for kind in CHOICES for name in kind],
        metavar="NAME",
        help="features ({}), interfaces ({}) and sizes ({})".format(*map(", ".join, CHOICES)),
    )
    parser.add_argument("--scale", type=float, default=1, help="shrinks words, tests, students and kills, such as 0.2")
    arguments = parser.parse_args(argv)
    if not 0 < arguments.scale <= 1:
        parser.error("--scale must be above 0 and at most 1")
    try:
        workloads = read_workloads(arguments.passages, arguments.tests, arguments.scale)
    except InputError as error:
        parser.error(str(error))
    results = measure(workloads, arguments.only, arguments.scale)
    inputs = f"Inputs: `{arguments.passages.name}` and `{arguments.tests.name}`."
    print(f"{hardware()} {inputs}", target_table(results), _METHOD, feature_table(results), sep="\n\n")
    return int(results.has_failure)


if __name__ == "__main__":
    raise SystemExit(main())
