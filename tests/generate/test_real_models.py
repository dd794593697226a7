"""Generation with the default models."""

import os
import re
import textwrap
from pathlib import Path

import pytest

from clozebot.bot.library import demo_passage, starter_tests
from clozebot.tools import describe, generate_cloze, parse_passage, read_passages
from clozebot.tools.cloze import Span
from clozebot.tools.generate.models import load_models
from clozebot.tools.mlm import Blank, Query
from item_rules import check_test, is_closed
from samples import PASSAGE

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def demo():
    return generate_cloze(demo_passage())


def test_the_demo_passage_gives_a_valid_test_of_mostly_long_items(demo):
    check_test(demo)
    assert demo.title == "The Early Train" and f"{demo.title}\n\n{demo.passage}\n" == demo_passage()
    assert len(demo.gaps) == demo.requested == 5 and demo.long_count >= 4
    assert all(0 < item.confidence < 1 for item in demo.gaps)


def test_content_options_have_the_key_s_tag_and_both_models_prefer_the_key_with_all_gaps_open(demo):
    models, passage = load_models(), demo.passage
    blanks = [Blank(span, item.options) for span, item in zip(demo.key_spans, demo.gaps, strict=True)]
    for model in (models.proposer, models.checker):
        for item, scores in zip(demo.gaps, model.score([Query(passage, blanks)])[0], strict=True):
            assert scores[item.answer] - sorted(scores)[-2] > 2
    content = [blank for blank in blanks if not is_closed(blank.options)]
    assert content
    for span, options in content:
        docs = models.nlp.pipe(passage[: span.start] + word + passage[span.end :] for word in options)
        assert len({next(token.tag_ for token in doc if token.idx == span.start) for doc in docs}) == 1


def test_a_messy_copy_gives_the_same_items(demo):
    wrapped = "\r\n\r\n".join("\r\n".join(textwrap.wrap(part, 60)) for part in demo_passage().split("\n\n"))
    curly = re.sub(r'"(\w[^"]*)"', r"“\1”", wrapped).replace("'", "’")
    messy = generate_cloze("\ufeff" + curly.replace("fi", "ﬁ").replace("nine. She", "nine.She").replace("a ", "a\xa0"))
    assert [(item.options, item.category) for item in messy.gaps] == [(i.options, i.category) for i in demo.gaps]
    assert "Mina’s" in messy.passage


def test_the_seed_sets_only_the_order_of_the_options():
    first, again, other = (generate_cloze(PASSAGE, 3, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert [set(item.options) for item in first.gaps] == [set(item.options) for item in other.gaps]


def test_too_many_gaps_give_fewer_and_say_so():
    test = generate_cloze(PASSAGE, 30)
    check_test(test)
    assert 0 < len(test.gaps) < 12 and f"Only {len(test.gaps)} of the 30" in describe(test)


def test_underscores_are_no_gaps_and_the_title_gives_no_key_away():
    key = generate_cloze(PASSAGE, 1).gaps[0].key
    test = generate_cloze(parse_passage(f"{PASSAGE} Name: ________ and file_name.", title=f"The {key} one"), 3)
    assert test.text.count("___") == len(test.gaps) > 0 and "file_name" in test.text
    assert key not in [item.key for item in test.gaps]


def test_a_passage_with_nothing_to_ask_gives_an_empty_test():
    assert generate_cloze("It is what it is, and so it is. " * 8).gaps == ()


def test_a_passage_longer_than_the_window_is_covered_to_its_end():
    text = "\n\n".join(test.passage for test in starter_tests()[-3:])
    test = generate_cloze(text)
    check_test(test)
    assert test.passage == text and len(test.gaps) >= 0.85 * test.requested
    assert test.key_spans[0].start < 0.2 * len(text) and test.key_spans[-1].start > 0.8 * len(text)


def test_the_entailment_model_tells_a_synonym_from_an_opposite():
    sentence = "The boxes were {} when he came."
    pairs = [(sentence.format("huge"), sentence.format(word)) for word in ("enormous and very large", "tiny")]
    same, opposite = load_models().entailment.compare(pairs)
    assert same.entailed > 0 > same.contradicted and opposite.contradicted > 0 > opposite.entailed


def test_a_word_of_several_tokens_can_win():
    text = "She mixed flour, eggs and milk, and turned the pancake with a X."
    model, options = load_models().proposer, ["spatula", "trombone", "window"]
    [[scores]] = model.score([Query(text, [Blank(Span(len(text) - 2, len(text) - 1), options)])])
    assert not model.is_single_token("spatula") and scores.argmax() == 0


@pytest.mark.skipif("CLOZEBOT_TEST_DATA" not in os.environ, reason="CLOZEBOT_TEST_DATA does not name the test data")
def test_exam_passages_give_valid_tests():
    for passage in read_passages(Path(os.environ["CLOZEBOT_TEST_DATA"]) / "data/passages-paper18.jsonl")[::3]:
        test = generate_cloze(passage)
        check_test(test)
        assert test.passage == passage.text and test.gaps
