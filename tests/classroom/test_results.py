"""The item statistics, against SciPy and NumPy."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from clozebot.bot.classroom.results import Results, Sheet
from clozebot.bot.classroom.rulings import Ruling, regraded
from clozebot.tools import ClozeTest
from samples import make_test

KEYS = "bees roof spring flowers harvest weeks boxes jar".split()


def results_of(test, responses, voided=()):
    return Results(test, [Sheet("", dict(enumerate(map(int, row)))) for row in responses], frozenset(voided))


def assert_agrees_with_scipy(test, responses, voided=()):
    chosen, results = np.array(responses), results_of(test, responses, voided)
    marks = np.array([np.isin(chosen[:, n], [item.answer, *item.also_right]) for n, item in enumerate(test.gaps)]).T
    totals = np.delete(marks, list(voided), axis=1).sum(axis=1)
    assert results.scores == totals.tolist()
    for gap, item in enumerate(results.items):
        right, wrong = marks[:, gap], chosen[~marks[:, gap], gap]
        assert item.tally.answered == len(chosen) and item.tally.share == pytest.approx(right.mean())
        assert item.commonest_wrong == (stats.mode(wrong).mode if len(wrong) else None)
        if gap in voided or right.all():
            assert item.discrimination is None
            continue
        rest = totals - right
        assert item.discrimination == pytest.approx(stats.pointbiserialr(right, rest).statistic)
        strong = right[stats.rankdata(-rest, method="min") <= np.ceil(len(rest) / 3)]
        assert item.strong == (strong.sum(), len(strong))


def simulated_class(test, students=60):
    chance = np.random.default_rng(0)
    keys = np.array([item.answer for item in test.gaps])
    knows = chance.random((students, len(keys))) < chance.random((students, 1))
    return np.where(knows, keys, chance.integers(0, 4, knows.shape))


def test_the_statistics_of_a_simulated_class_agree_with_scipy_before_and_after_regrading():
    test = make_test(keys=KEYS)
    responses = simulated_class(test)
    assert_agrees_with_scipy(test, responses)
    assert_agrees_with_scipy(regraded(test, [Ruling(0, 2)]), responses, voided=[3])


def test_the_statistics_of_real_answers_agree_with_scipy():
    if not (folder := os.environ.get("CLOZEBOT_TEST_DATA")):
        pytest.skip("CLOZEBOT_TEST_DATA is not set, so there are no real answers")
    lines = (Path(folder) / "data/class-answers.jsonl").read_bytes().splitlines()
    assert lines
    for line in lines:
        assert_agrees_with_scipy(ClozeTest.model_validate_json(line), json.loads(line)["responses"])


def test_only_an_item_with_a_wrong_key_is_flagged():
    test = make_test(keys=KEYS)
    responses = simulated_class(test)
    responses[:, 2] = (responses[:, 2] + 1) % 4
    [suspect] = [item for item in results_of(test, responses).items if item.is_suspect]
    assert (suspect.gap, suspect.misleading, suspect.commonest_wrong) == (2, [3], 3)


def test_a_small_class_gets_no_comparison_and_an_unfinished_sheet_counts_only_for_its_items():
    sheets = [Sheet("", {0: 0, 1: 0, 2: 2})] * 5 + [Sheet("", {0: 3}), Sheet("", {})]
    results = Results(make_test(), sheets)
    assert [item.tally for item in results.items] == [(5, 6), (0, 5), (5, 5)] and results.scores == [2] * 5
    assert not any(item.is_suspect or item.discrimination is not None for item in results.items)
