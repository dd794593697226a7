"""Sum up a blind reading of generated tests: item types, clues, and how well the confidence holds.

python -m benchmarks.item_quality LABELLED.jsonl

The file is as for judge_agreement. A test may have a "kind" of passage, and a reading may say "broken".
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from benchmarks.judge_agreement import TYPES, read_records
from benchmarks.quotes import holds_quote
from scipy.stats import binomtest

from clozebot.tools import ClozeTest, Item, read_tests
from clozebot.tools.generate.closed_sets import CLOSED_SETS, Family

CONFIDENCE_BANDS = (0, 0.6, 0.7, 0.8, 0.9)


class Read(NamedTuple):
    record: dict[str, Any]
    test: ClozeTest
    item: Item
    reading: dict[str, Any]

    @property
    def family(self) -> str:
        options = {option.lower() for option in self.item.options}
        return next((str(c.family) for c in CLOSED_SETS.values() if options <= set(c.groups)), str(Family.CONTENT))

    @property
    def is_as_stated(self) -> bool:
        """An item stated to need one sentence is so unless a reader needed the passage."""
        stated, found = TYPES[str(self.item.category).partition("-")[0]], self.reading["type"]
        return found == stated if stated in ("long", "matching") else found not in ("long", "unsound")


def share(hits: Sequence[bool]) -> str:
    """With its 95% Wilson interval."""
    if not hits:
        return "none"
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{np.mean(hits):.1%} ({100 * low:.1f}-{100 * high:.1f}; {sum(hits)} of {len(hits)})"


def report_types(name: str, items: list[Read]) -> None:
    print(f"\n{name}")
    for kind in TYPES.values():
        print(f"  {kind:10}{share([read.reading['type'] == kind for read in items])}")
    print(f"  {'broken':10}{share([bool(read.reading.get('broken')) for read in items])}")


def report_claims(items: list[Read]) -> None:
    long = [read for read in items if read.reading["type"] == "long" and read.reading["clue"]]
    holds = [holds_quote(" ".join(read.item.clues), read.reading["clue"], read.test.passage) for read in long]
    print(f"\nThe clues hold the quote: {share(holds)}")
    print(f"Called Long, and read so: {share([read.is_as_stated for read in items if read.item.is_long])}")
    for low, high in zip(CONFIDENCE_BANDS, [*CONFIDENCE_BANDS[1:], np.inf], strict=True):
        if band := [read for read in items if low <= (read.item.confidence or 0) < high]:
            mean = np.mean([read.item.confidence or 0 for read in band])
            print(f"Confidence from {low}, mean {mean:.2f}: {share([read.is_as_stated for read in band])}")
    for doubted in (True, False):
        found = [read for read in items if bool(read.item.doubts) is doubted]
        stated, unsound = share([r.is_as_stated for r in found]), share([r.reading["type"] == "unsound" for r in found])
        print(f"{'With' if doubted else 'No'} doubts: as stated {stated}, unsound {unsound}")


def main(path: Path) -> None:
    tests = list(zip(read_records(path), read_tests(path), strict=True))
    for source in dict.fromkeys(record["source"] for record, _ in tests):
        own = [(record, test) for record, test in tests if record["source"] == source]
        items = [
            Read(record, test, item, gap["readings"][0])
            for record, test in own
            for item, gap in zip(test.gaps, record["gaps"], strict=True)
        ]
        asked = sum(test.requested or len(test.gaps) for _, test in own)
        report_types(f"{source}: {len(items)} of {asked} gaps, in {len(own)} passages", items)
        if any(read.item.confidence for read in items):
            report_claims(items)
            splits: list[Callable[[Read], str]] = [lambda read: read.record.get("kind", ""), lambda read: read.family]
            for split in splits:
                for name in sorted(set(map(split, items))):
                    report_types(f"{source}, {name}", [read for read in items if split(read) == name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path)
    main(parser.parse_args().labelled)
