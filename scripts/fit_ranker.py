"""Fit tools/generate/data/ranker.json on scripts/data/readings.jsonl.gz, and print cross-validated AUCs."""

import gzip
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

READINGS = Path(__file__).parent / "data/readings.jsonl.gz"
WEIGHTS = Path(__file__).parent.parent / "tools/generate/data/ranker.json"


class Row(NamedTuple):
    passage: str
    features: dict[str, float]
    outcome: bool


def fit(name: str, rows: list[Row], inverse_penalty: float = 0.2) -> dict[str, float]:
    """Weights for the features as they are. Scaling only makes the penalty fair between them."""
    names = list(rows[0].features)
    table = np.array([[row.features[feature] for feature in names] for row in rows])
    outcomes = [row.outcome for row in rows]
    scaler, regression = StandardScaler(), LogisticRegression(C=inverse_penalty)
    model = make_pipeline(scaler, regression)
    groups = [row.passage for row in rows]
    held_out = cross_val_predict(model, table, outcomes, groups=groups, cv=GroupKFold(), method="decision_function")
    print(f"{name}: {sum(outcomes)} of {len(rows)}, AUC {roc_auc_score(outcomes, held_out):.2f}")
    model.fit(table, outcomes)
    weights = regression.coef_[0] / scaler.scale_
    bias = regression.intercept_[0] - weights @ scaler.mean_
    return {key: round(float(value), 3) for key, value in zip(["bias", *names], [bias, *weights], strict=True)}


def rows_by_outcome(items: list[dict[str, Any]]) -> dict[str, list[Row]]:
    sound = [item for item in items if item["type"] != "unsound"]
    rows = {
        "also_right": [Row(i["passage"], d["features"], d["also_right"]) for i in items for d in i["distractors"]],
        "long": [Row(i["passage"], i["features"], i["type"] == "long") for i in sound],
        "matching": [Row(i["passage"], i["features"], i["type"] == "matching") for i in sound],
        "ambiguous": [Row(i["passage"], i["features"], i["status"] == "ambiguous") for i in sound],
    }
    return {name: found for name, found in rows.items() if name != "matching" or items[0]["group"] == "content"}


def main() -> None:
    items = [json.loads(line) for line in gzip.decompress(READINGS.read_bytes()).splitlines()]
    weights = {
        f"{group} {outcome}": fit(f"{group} {outcome}", rows)
        for group in ("content", "closed")
        for outcome, rows in rows_by_outcome([item for item in items if item["group"] == group]).items()
    }
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
