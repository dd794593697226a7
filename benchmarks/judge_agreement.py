"""Compare the judge with blind readings, or with CELA's human labels.

python -m benchmarks.judge_agreement LABELLED.jsonl [--judged OUT.jsonl]

Each line is a test with a "source". Each gap has "readings" ([{"type", "also", "clue"}]; the first counts), or CELA's
"reliable" and "validity". The judge is the configured LLM, or else the local one.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.quotes import holds_quote

from clozebot.bot.settings import load_settings
from clozebot.tools import ClozeTest, Item, judge_tests, read_tests

TYPES = {
    "grammar": "grammar",
    "short": "short",
    "matching": "matching",
    "inference": "long",
    "unsolvable": "guess",
    "flagged": "unsound",
}
"""The blind readers' name for each of the judge's verdicts."""


class Pair(NamedTuple):
    source: str
    passage: str
    item: Item
    labels: dict[str, Any]

    @property
    def judged(self) -> str:
        return TYPES["flagged" if self.item.is_flagged else str(self.item.category).partition("-")[0]]

    @property
    def read(self) -> str:
        return str(self.labels["readings"][0]["type"])


def judged(tests: Sequence[ClozeTest], path: Path | None) -> list[ClozeTest]:
    """The results are kept in `path`, and taken from there if they are already there."""
    if path and path.exists():
        return read_tests(path)
    settings = load_settings()
    results = [
        judge_tests(test, llm=settings.llm, cache=settings.verdict_cache, device=settings.models_device)[0]
        for test in tests
    ]
    if path:
        write_tests(path, results)
    return results


def write_tests(path: Path, tests: Iterable[ClozeTest]) -> None:
    path.write_text("".join(test.model_dump_json() + "\n" for test in tests), encoding="utf-8")


def read_records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def paired(labelled: Path, judged_path: Path | None) -> list[Pair]:
    return [
        Pair(record["source"], test.passage, item, labels)
        for record, test in zip(read_records(labelled), judged(read_tests(labelled), judged_path), strict=True)
        for labels, item in zip(record["gaps"], test.gaps, strict=True)
    ]


def share(hits: Iterable[bool]) -> str:
    counted = Counter(hits)
    return f"{counted[True] / max(counted.total(), 1):.0%} ({counted[True]} of {counted.total()})"


def against_readings(pairs: list[Pair]) -> dict[str, str]:
    long = [pair for pair in pairs if pair.read == pair.judged == "long"]
    called, read = (sum(getattr(pair, side) == "long" for pair in pairs) for side in ("judged", "read"))
    clues = [(" ".join(p.item.clues), p.labels["readings"][0]["clue"], p.passage) for p in long]
    caught = [pair for pair in pairs if pair.read == pair.judged == "unsound"]
    return {
        "Same type": share(pair.read == pair.judged for pair in pairs),
        "F1 for Long": f"{2 * len(long) / max(called + read, 1):.2f} (judged {called}, read {read}, both {len(long)})",
        "Unsound flagged": share(pair.item.is_flagged for pair in pairs if pair.read == "unsound"),
        "Sound flagged": share(pair.item.is_flagged for pair in pairs if pair.read != "unsound"),
        "Same second answer": share(
            not set(pair.item.also_right).isdisjoint(pair.labels["readings"][0]["also"]) for pair in caught
        ),
        "Clue holds the quote": share(holds_quote(ours, quote, text) for ours, quote, text in clues if quote),
    }


def against_cela(pairs: list[Pair]) -> dict[str, str]:
    flags = {
        f"Flagged, of {name}": share(pair.item.is_flagged for pair in pairs if pair.labels["reliable"] is reliable)
        for name, reliable in (("unreliable", False), ("reliable", True))
    }
    return flags | {
        f"Called {kind}, of {validity}": share(
            pair.judged == kind for pair in pairs if pair.labels["validity"] == validity
        )
        for kind in ("grammar", "long")
        for validity in ("grammar", "reading", "not_valid")
    }


def report(pairs: list[Pair]) -> None:
    compare = against_readings if "readings" in pairs[0].labels else against_cela
    for source in ["", *dict.fromkeys(pair.source for pair in pairs)]:
        print(f"\n{source or 'All'}")
        for name, figure in compare([pair for pair in pairs if source in ("", pair.source)]).items():
            print(f"  {name:32}{figure}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--judged", type=Path, help="where the judged tests are kept between runs")
    arguments = parser.parse_args()
    report(paired(arguments.labelled, arguments.judged))
