import json

import numpy as np
import pytest
from scripts.fit_second_answers import as_row, as_test, fit

from clozebot.tools import ClozeTest, Item
from clozebot.tools.logistic import predict

PASSAGES = {"other": "Nothing here.", "bakery": "It was noon. Rosa was hungry. She bought a big loaf. Then she left."}
TEST = ClozeTest(
    id="t",
    text="Rosa was ___.\n\nShe  bought a ___ loaf.",
    gaps=[Item(options=("rich", "hungry", "late"), answer=1), Item(options=("big", "large", "loyal"), answer=0)],
)


def test_a_row_holds_no_text_of_its_passage_and_gives_the_test_back():
    row = json.loads(json.dumps(as_row(TEST, PASSAGES, ["B", "AB"])))
    assert row == {
        "passage": "bakery",
        "span": [13, 52],
        "gaps": [
            {"key": [22, 28], "also_right": {"rich": False, "late": False}},
            {"key": [43, 46], "also_right": {"large": True, "loyal": False}},
        ],
    }
    test = as_test(row, PASSAGES)
    assert test.text == "Rosa was ___. She bought a ___ loaf."
    assert [(item.key, *item.options[1:]) for item in test.gaps] == [
        ("hungry", "rich", "late"),
        ("big", "large", "loyal"),
    ]


def test_a_test_on_an_unknown_passage_is_refused():
    with pytest.raises(SystemExit, match="none of the passages"):
        as_row(TEST, {"other": PASSAGES["other"]}, ["B", "A"])


def test_fitted_weights_apply_to_unscaled_values_and_vectors(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    table = {"margin": random.normal(10, 4, 20_000), "direction": random.normal(-3, 0.5, (20_000, 2))}
    chances = 1 / (1 + np.exp(-(7 - 0.5 * table["margin"] + table["direction"] @ [2, -1])))
    weights = fit(table, list(random.random(20_000) < chances), [str(number % 50) for number in range(20_000)])
    (tmp_path / "fitted/data").mkdir(parents=True)
    (tmp_path / "fitted/__init__.py").touch()
    (tmp_path / "fitted/data/weights.json").write_text(json.dumps({"also_right": weights}))
    monkeypatch.syspath_prepend(tmp_path)
    assert np.abs(predict("fitted", "weights.json", "also_right", table) - chances).mean() < 0.02
