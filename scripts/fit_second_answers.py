"""Fit the local judge's chance that a distractor is right too. docs/contributing.md has the whole procedure.

python -m scripts.fit_second_answers add PASSAGES.jsonl TESTS.jsonl LABELS.jsonl   # add blind-read tests to the rows
python -m scripts.fit_second_answers fit PASSAGES.jsonl FOLDER                     # write the weights

The models' vectors are too large to keep, so a row points into its passage, and `fit` has the models read it again.
What they find is kept in FOLDER. Empty it when a feature changes.
"""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scripts.collect_readings import read_lines
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from clozebot.tools import ClozeTest, Item, read_tests
from clozebot.tools.cloze import GAP, LETTERS
from clozebot.tools.judge.local import examine
from clozebot.tools.judge.local.features import vector_features
from clozebot.tools.progress import silent

ROWS = Path(__file__).parent / "data/second-answers.jsonl.gz"
WEIGHTS = Path(__file__).parent.parent / "tools/judge/local/data/second-answers.json"
PENALTY = 30
# A vector has a thousand weights, and all of an item's distractors share the key's.
PENALTIES = {"vector": 2000, "key_vector": 4000, "set": 1}
NATURAL_SET = "ratio"
"""The other sets were made to have many second answers. Each gets its own bias, which is not shipped."""

Row = dict[str, Any]
Table = dict[str, NDArray[np.float32]]
"""Each feature, with a line for each distractor."""


def one_line(text: str) -> str:
    return " ".join(text.split())


def as_row(test: ClozeTest, passages: dict[str, str], accepted: list[str]) -> Row:
    """`accepted` has the letters that the reader accepted for each gap. Places count in the passage as one line."""
    text = one_line(test.passage)
    name = next((name for name, passage in passages.items() if text in passage), None)
    if name is None:
        raise SystemExit(f"The text of {test.id} is in none of the passages.")
    start = passages[name].index(text)
    gaps = []
    for item, key, letters in zip(test.gaps, test.key_spans, accepted, strict=True):
        end = start + len(one_line(test.passage[: key.end]))
        distractors = {item.options[place]: LETTERS[place] in letters for place in item.distractor_places}
        gaps.append({"key": [end - len(one_line(item.key)), end], "also_right": distractors})
    return {"passage": name, "span": [start, start + len(text)], "gaps": gaps}


def as_test(row: Row, passages: dict[str, str]) -> ClozeTest:
    passage, (start, end) = passages[row["passage"]], row["span"]
    edges = [start, *(edge for gap in row["gaps"] for edge in gap["key"]), end]
    text = GAP.join(passage[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
    gaps = [Item(options=(passage[slice(*gap["key"])], *gap["also_right"]), answer=0) for gap in row["gaps"]]
    return ClozeTest(id=row["passage"], text=text, gaps=tuple(gaps))


def add(passages: dict[str, str], tests: Path, labels: Path) -> None:
    readings = {(line["id"], line["gap"]): line["whole"] for line in read_lines(labels) if line["set"] == tests.stem}
    lines = []
    for test in read_tests(tests):
        accepted = [readings[test.id, gap]["best"] + readings[test.id, gap]["also"] for gap in range(len(test.gaps))]
        lines.append(json.dumps({"set": tests.stem, **as_row(test, passages, accepted)}) + "\n")
    with gzip.open(ROWS, "at", encoding="utf-8") as file:
        file.writelines(lines)


def joined(tables: list[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def measured(test: ClozeTest, kept: Path) -> Table:
    if not kept.exists():
        [examined] = examine([test], None, silent)
        tables = []
        for reading, _, features in examined:
            vectors = vector_features(reading)
            columns = features | dict(zip(vectors, np.broadcast_arrays(*vectors.values()), strict=True))
            tables.append({name: np.array(column, np.float32) for name, column in columns.items()})
        np.savez(kept, allow_pickle=False, **joined(tables))
    return dict(np.load(kept))


def fit(table: Table, outcomes: list[bool], passages: list[str]) -> dict[str, Any]:
    """Weights for the features as they are. Each is scaled so that one penalty on all is its own penalty on it."""
    columns = np.column_stack(list(table.values()))
    widths = [column[0].size for column in table.values()]
    scaler = StandardScaler().fit(columns)
    scales = scaler.scale_ * np.sqrt(np.repeat([PENALTIES.get(name, PENALTY) for name in table], widths))
    scaled, model = (columns - scaler.mean_) / scales, LogisticRegression(tol=1e-6, max_iter=1000)
    held_out = cross_val_predict(model, scaled, outcomes, groups=passages, cv=GroupKFold(), method="decision_function")
    print(f"also_right: {sum(outcomes)} of {len(outcomes)}, AUC {roc_auc_score(outcomes, held_out):.2f}")
    weights = (model.fit(scaled, outcomes).coef_[0] / scales).round(5)
    parts = np.split(weights, np.cumsum(widths[:-1]))
    bias = round(float(model.intercept_[0] - weights @ scaler.mean_), 5)
    return {"bias": bias} | {name: part.squeeze().tolist() for name, part in zip(table, parts, strict=True)}


def fit_all(passages: dict[str, str], folder: Path) -> None:
    rows = [json.loads(line) for line in gzip.decompress(ROWS.read_bytes()).splitlines()]
    folder.mkdir(parents=True, exist_ok=True)
    table = joined([measured(as_test(row, passages), folder / f"{number}.npz") for number, row in enumerate(rows)])
    cases = [(row, right) for row in rows for gap in row["gaps"] for right in gap["also_right"].values()]
    made_sets = sorted({row["set"] for row in rows} - {NATURAL_SET})
    table["set"] = np.array([[row["set"] == name for name in made_sets] for row, _ in cases], np.float32)
    weights = fit(table, [right for _, right in cases], [row["passage"] for row, _ in cases])
    del weights["set"]
    WEIGHTS.write_text(json.dumps({"also_right": weights}, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["add", "fit"])
    parser.add_argument("passages", type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    texts = {line["id"]: one_line(line["text"]) for line in read_lines(arguments.passages)}
    if arguments.step == "add":
        add(texts, *arguments.files)
    else:
        fit_all(texts, *arguments.files)
