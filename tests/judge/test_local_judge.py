import json
import re
from pathlib import Path

import pytest

from clozebot.bot.cli.main import main
from clozebot.tools import Category, ClozeTest, Item, judge_tests
from llm_answers import HARVEST, steady
from openai_fake import OpenAIFake

STORY = """
Rosa had not eaten anything since the day before. By noon she was very (1). She walked to the bakery, which was
famous (2) its bread. A (3) was asleep by the door. The dog did not wake when she stepped over it.
The baker gave her a (4) loaf. She cut it with a sharp (5) and ate it on the way home.

1. A. hungry  B. proud  C. rich
2. A. at  B. for  C. of
3. A. goat  B. child  C. dog
4. A. big  B. large  C. loyal
5. A. pillow  B. knife  C. cloud
"""
KEY = "\nAnswers: 1. A 2. B 3. C 4. A 5. B"


@pytest.mark.models
def test_each_kind_of_item_is_told_apart_with_its_clue():
    [test] = judge_tests(STORY + KEY)
    long, grammar, matching, unsound, short = test.gaps
    assert long.is_long and "had not eaten" in long.clue
    assert (grammar.category, short.category) == (Category.GRAMMAR, Category.SHORT)
    assert matching.category.startswith("matching") and matching.clue.startswith("The dog did not wake")
    assert unsound.also_right == (1,) and not unsound.is_long
    assert [item.is_flagged for item in test.gaps] == [False, False, False, True, False]
    assert all(clue in test.passage for item in test.gaps for clue in item.clues)
    assert all(item.judgement.judge == "local" and 0 < item.judgement.confidence <= 1 for item in test.gaps)


@pytest.mark.models
def test_a_rare_connective_with_the_meaning_of_the_key_is_a_second_answer():
    text = "Tom studied hard for weeks. ___ he failed the exam. His parents could not believe it."
    tests = [
        ClozeTest(id="t", text=text, gaps=[Item(options=("But", rival, "Because"), answer=0)])
        for rival in ("Yet", "Or")
    ]
    assert [test.gaps[0].also_right for test in judge_tests(tests)] == [(1,), ()]


@pytest.mark.models
def test_a_test_with_no_key_is_solved_first_and_stays_without_one():
    [test] = judge_tests(STORY)
    assert [item.answer for item in test.gaps] == [None] * 5
    assert test.gaps[0].key == "hungry" and test.gaps[0].is_long


@pytest.mark.models
def test_odd_tests_get_sane_verdicts():
    def one(text, *options):
        return ClozeTest(id="t", text=text, gaps=[Item(options=options, answer=0)])

    tests = [
        one("I have known her ___ we met.", "during", "since"),
        one("It ___ hot.", "is", "Is"),
        one("___", "a", "?"),
    ]
    wrong_key, twin, bare, empty = judge_tests([*tests, ClozeTest(id="e", text="No gaps.", gaps=[])])
    assert wrong_key.gaps[0].disputed and wrong_key.gaps[0].also_right == twin.gaps[0].also_right == (1,)
    assert not bare.gaps[0].is_long and empty.gaps == ()


@pytest.mark.models
@pytest.mark.parametrize("page", ["judge.md", "solve.md"])
def test_the_python_examples_run(page, capsys):
    Path("old-test.txt").write_text(STORY + KEY)
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert "(1) A. hungry" in capsys.readouterr().out


def test_the_command_uses_the_llm_only_once_a_model_is_named(monkeypatch, capsys):
    Path("test.jsonl").write_text(HARVEST.model_dump_json())
    with OpenAIFake(steady) as fake:
        monkeypatch.setenv("OPENAI_API_KEY", "stray")
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
        assert main(["judge", "test.jsonl", "--judge", "llm"]) == 2 and fake.requests == []
        assert "CLOZEBOT_LLM_MODEL" in capsys.readouterr().err
        monkeypatch.setenv("CLOZEBOT_LLM_MODEL", "fake-model")
        assert main(["judge", "test.jsonl"]) == 0
        printed = capsys.readouterr()
        assert "[Long inference, sure]" in printed.out and "Votes: 3 inference-ambiguous" in printed.out
        assert "No flowers." in printed.out and "fake-model (prompt v2)" in printed.err
        main(["judge", "test.jsonl", "--prompt", "v1", "--format", "jsonl"])
    assert json.loads(capsys.readouterr().out)["gaps"][0]["judgement"]["prompt"] == "v1"
