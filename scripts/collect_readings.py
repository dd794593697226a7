"""Gather the rows that the ranker is fitted on. docs/contributing.md has the whole procedure.

python scripts/collect_readings.py generate PASSAGES.jsonl [--mix exam] > tests.jsonl
python scripts/collect_readings.py join tests.jsonl labels.jsonl | gzip >> scripts/data/readings.jsonl.gz
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from clozebot.tools.cloze import LETTERS
from clozebot.tools.formats.passages import read_passages
from clozebot.tools.generate.assembly import assemble
from clozebot.tools.generate.candidate import Candidate
from clozebot.tools.generate.long_method import LongMethod
from clozebot.tools.generate.models import load_models
from clozebot.tools.generate.parsing import parse
from clozebot.tools.generate.ranker import distractor_features, group_of, item_features
from clozebot.tools.generate.wishes import MIXES, Wishes
from clozebot.tools.progress import silent

# Denser than a real test, so that the weak items which the ranker must learn to avoid are read too.
WORDS_PER_GAP = 33


def generate(path: Path, mix: str) -> None:
    """Print tests whose gaps also carry their features."""
    models = load_models()
    for passage in read_passages(path):
        method = LongMethod(models, parse(models.nlp, passage.text), Wishes(mix=mix), silent)
        count = round(len(passage.text.split()) / WORDS_PER_GAP)
        plans = method.plan(count)
        test = assemble(passage, method, plans, requested=count, seed=0).model_dump()
        for gap, plan in zip(test["gaps"], plans, strict=True):
            gap.update(features_of(plan.item))
        print(json.dumps(test), flush=True)


def features_of(item: Candidate) -> dict[str, Any]:
    columns = {name: np.broadcast_to(column, len(item.words)) for name, column in distractor_features(item).items()}
    return {
        "group": group_of(item.site),
        "features": {name: round(value, 2) for name, value in item_features(item).items()},
        "distractors": {
            item.site.as_option(word): {name: round(float(column[place]), 2) for name, column in columns.items()}
            for place, word in enumerate(item.words)
        },
    }


def row(gap: dict[str, Any], label: dict[str, Any]) -> dict[str, Any]:
    """An item's features beside its reading, with none of the passage's text."""
    accepted = label["whole"]["best"] + label["whole"]["also"]
    distractors = [
        {"features": gap["distractors"][word], "also_right": letter in accepted}
        for letter, word in zip(LETTERS, gap["options"], strict=False)
        if letter != label["key"]
    ]
    reading = {"passage": label["id"], "type": label["type"], "status": label["lone"]["status"]}
    return {**reading, "group": gap["group"], "features": gap["features"], "distractors": distractors}


def join(tests: Path, labels: Path) -> None:
    gaps = {test["id"]: test["gaps"] for test in read_lines(tests)}
    for label in read_lines(labels):
        print(json.dumps(row(gaps[label["id"]][label["gap"]], label)))


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["generate", "join"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--mix", choices=MIXES, default="long")
    arguments = parser.parse_args()
    if arguments.step == "generate":
        generate(arguments.files[0], arguments.mix)
    else:
        join(*arguments.files)
