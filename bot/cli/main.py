"""Parses the command line, and turns failures into one line and an exit code. Commands are imported when chosen."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from clozebot.bot.cli import backend, export
from clozebot.bot.threads import exit_if_abandoned
from clozebot.tools.errors import ClozebotError, InputError
from clozebot.tools.generate import LEVELS, METHODS
from clozebot.tools.solve import SOLVERS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="clozebot", description="Cloze tests whose gaps need the whole passage.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    commands.add_parser("demo", help="make a test from a bundled passage, and take it")

    generate = commands.add_parser("generate", help="make a test from a passage")
    generate.add_argument("--count", metavar="N", help="gaps to make (default: one per 40 words)")
    generate.add_argument("--method", choices=METHODS, default="long", help="how gaps are chosen (default: long)")
    generate.add_argument("--alpha", type=float, help="the passage's weight (default: 0.3, and 0.5 for ratio)")
    generate.add_argument("--level", type=str.upper, choices=LEVELS, help="the hardest CEFR level for an option")
    generate.add_argument("--words", default="", metavar="A,B", help="words or phrases that must be the gaps")
    generate.add_argument("--options", type=int, default=4, metavar="N", help="options per gap, 3 to 5 (default: 4)")
    generate.add_argument("--mix", choices=["long", "exam"], default="long", help="types of item (default: long)")
    generate.add_argument("--no-llm", action="store_true", help="skip the LLM's check, even if one is set up")
    generate.add_argument("--seed", type=int, default=0, metavar="N", help="sets the order of the options (default: 0)")

    assess = commands.add_parser("assess", help="how many strong Long items a passage can give, and its best excerpt")

    judge = commands.add_parser("judge", help="tell what settles each item, and flag second right answers")
    judge.add_argument("--judge", choices=["local", "llm"], help="default: llm if CLOZEBOT_LLM_MODEL is set")
    judge.add_argument("--prompt", choices=["v1", "v2"], help="the LLM judge's prompt (default: v2)")
    judge.add_argument("--seed", type=int, default=0, metavar="N", help="breaks ties between votes (default: 0)")

    solve = commands.add_parser("solve", help="answer a test without reading its key")
    solve.add_argument("--solver", choices=SOLVERS, help="default: mlm")
    solve.add_argument("--store", type=Path, metavar="PATH", help="n-gram counts from `clozebot ngrams build`")
    solve.add_argument("--published", action="store_true", help="use the n-gram rule exactly as published")

    for command in (generate, assess):
        command.add_argument("file", metavar="FILE", help=".txt, .md, .docx, .pdf or .jsonl; - for standard input")
    for command in (judge, solve):
        command.add_argument("file", metavar="FILE", help="a typed test, .jsonl, .json or .xml; - for standard input")
    for command in (generate, assess, judge, solve):
        command.add_argument("--format", choices=["text", "jsonl"], default="text", help="output (default: text)")

    export.add_arguments(commands.add_parser("export", help="write a test for paper, Moodle, Canvas or Anki"))

    ngrams = commands.add_parser("ngrams", help="build a count store for the n-gram solver")
    build = ngrams.add_subparsers(dest="action", required=True).add_parser("build", help="build a count store")
    build.add_argument("files", nargs="+", metavar="FILE", help="Web 1T, Google Books, ARPA or text, plain or .gz")
    build.add_argument("--out", required=True, metavar="PATH", help="where the store goes")
    build.add_argument("--format", choices=["auto", "web1t", "books", "arpa", "text"], default="auto")
    build.add_argument("--min-count", type=int, default=1, metavar="N", help="leave out rarer n-grams (default: 1)")

    chat = commands.add_parser("chat", help="talk to the bot in this terminal")
    chat.add_argument("--as", dest="user", default="me", metavar="NAME", help="whose quizzes and stats to use")
    chat.add_argument("--teacher", action="store_true", help="act as an admin, who sees keys and posts tests")

    commands.add_parser("serve", help="run the bot on Discord and Slack, whichever have tokens")

    backend.add_arguments(commands.add_parser("backend", help="serve the models to a bot on another machine"))

    backup = commands.add_parser("backup", help="copy the bot's database, also while it runs")
    backup.add_argument("path", nargs="?", default=".", metavar="PATH", help="a new file, or a folder (default: here)")
    restore = commands.add_parser("restore", help="put a backup in place of the database")
    restore.add_argument("file", metavar="FILE", help="from `clozebot backup`")

    commands.add_parser("mcp", help="serve generate_cloze, judge_item and solve_item to an MCP client")

    doctor = commands.add_parser("doctor", help="check models, device, database, tokens and the LLM")
    doctor.add_argument("--download", action="store_true", help="fetch any missing model now")
    doctor.add_argument("--health", action="store_true", help="only check that `serve` is running and connected")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = _run(argv)
    exit_if_abandoned(status)
    return status


def _run(argv: Sequence[str] | None) -> int:
    try:
        parser = build_parser()
        arguments = parser.parse_args(argv)
        if arguments.command is None:
            parser.print_help()
            return 0
        status: int | None = import_module(f"clozebot.bot.cli.{arguments.command}").run(arguments)
    except ClozebotError as error:
        print(f"clozebot: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return 141
    return status or 0
