"""Fit the local judge. docs/contributing.md has the whole procedure.

python -m scripts.fit_judge add TESTS.jsonl LABELS.jsonl   # add blind-read tests to the rows, without their text
python -m scripts.fit_judge fit                            # write the weights, and print cross-validated AUCs
"""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

from scripts.collect_readings import read_lines
from scripts.fit_ranker import Row, fit

from clozebot.tools import Item, read_tests
from clozebot.tools.cloze import LETTERS
from clozebot.tools.judge.local import examine
from clozebot.tools.judge.local.verdict import KINDS, item_features
from clozebot.tools.progress import silent

ROWS = Path(__file__).parent / "data/judge-readings.jsonl.gz"
WEIGHTS = Path(__file__).parent.parent / "tools/judge/local/data/weights.json"
READERS_NAMES = dict(zip(KINDS, ("grammar", "short", "matching", "long", "guess"), strict=True))
INVERSE_PENALTY = 0.05


def row(label: dict[str, Any], item: Item, features: dict[str, list[float]]) -> dict[str, Any]:
    accepted = label["whole"]["best"] + label["whole"]["also"]
    return {
        "passage": label["id"],
        "type": label["type"],
        "status": label["lone"]["status"],
        "also_right": [LETTERS[place] in accepted for place in item.distractor_places],
        "features": {name: [round(value, 2) for value in values] for name, values in features.items()},
    }


def add(tests_path: Path, labels_path: Path) -> None:
    labels = {(line["id"], line["gap"]): line for line in read_lines(labels_path) if line["set"] == tests_path.stem}
    tests = read_tests(tests_path)
    with gzip.open(ROWS, "at", encoding="utf-8") as file:
        for test, examined in zip(tests, examine(tests, None, silent), strict=True):
            for gap, (reading, _, features) in enumerate(examined):
                print(json.dumps(row(labels[test.id, gap], reading.item, features)), file=file)


def fit_all() -> None:
    items = [json.loads(line) for line in gzip.decompress(ROWS.read_bytes()).splitlines()]
    rows = {
        "also_right": [
            Row(item["passage"], {name: values[n] for name, values in item["features"].items()}, is_right)
            for item in items
            for n, is_right in enumerate(item["also_right"])
        ]
    }
    # Where a feature is the same for all of an item's distractors, its mean would only repeat it.
    same = {f"mean_{name}" for name in items[0]["features"] if all(len(set(i["features"][name])) == 1 for i in items)}
    whole = [(i, {name: v for name, v in item_features(i["features"]).items() if name not in same}) for i in items]
    for kind, name in READERS_NAMES.items():
        rows[kind] = [Row(i["passage"], features, i["type"] == name) for i, features in whole if i["type"] != "unsound"]
    rows["ambiguous"] = [Row(i["passage"], features, i["status"] == "ambiguous") for i, features in whole]
    weights = {name: fit(name, rows[name], INVERSE_PENALTY) for name in rows}
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["add", "fit"])
    parser.add_argument("files", nargs="*", type=Path)
    arguments = parser.parse_args()
    if arguments.step == "add":
        add(*arguments.files)
    else:
        fit_all()
