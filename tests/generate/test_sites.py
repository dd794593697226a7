"""Which words can become gaps, and of which kind."""

import pytest

from clozebot.tools.generate.closed_sets import CLOSED_SETS, Family
from clozebot.tools.generate.lexicon import is_blocked
from clozebot.tools.generate.models import load_models
from clozebot.tools.generate.parsing import parse
from clozebot.tools.generate.selection import fit_together
from clozebot.tools.generate.sites import find_sites
from clozebot.tools.generate.targets import missing_words_note, target_sites

models = pytest.mark.models


def sites_of(text):
    return list(find_sites(parse(load_models().nlp, text)))


def site_for(key, text):
    return next((site for site in sites_of(f"Tom came in. {text}") if site.key == key), None)


@pytest.mark.parametrize("name", CLOSED_SETS)
def test_a_closed_set_names_only_its_own_words_and_leaves_every_key_two_wrong_meanings(name):
    closed = CLOSED_SETS[name]
    assert not any(map(is_blocked, closed.groups))
    assert {word.strip() for word in closed.never_key.split(",")} - {""} <= set(closed.groups)
    wrong = {closed.meaning(word) for word in closed.distractors}
    assert all(len(wrong - closed.too_close(closed.meaning(key))) >= 2 for key in closed.keys)


def test_a_rare_connective_is_scored_with_the_common_ones_that_mean_the_same():
    links = CLOSED_SETS["link"]
    assert "however" in links.groups["nevertheless"] and "hence" in links.groups["as a result"]
    assert "hence" not in links.groups and "also" in links.too_close(links.meaning("But"))


@models
@pytest.mark.parametrize(
    ("key", "text", "kind"),
    [
        ("However", "However, the door was shut.", "link before a comma"),
        ("As a result", "As a result, the door was shut.", "link before a comma"),
        ("But", "But the door was shut.", "link"),
        ("also", "The dog also came in.", "link before a verb"),
        ("again", "The dog barked again.", "closing link"),
        ("never", "The dog was never late.", "frequency"),
        ("Nobody", "Nobody saw the dog.", "anybody"),
        ("He", "He walked home.", "subject"),
        ("He", "He was late.", "subject of was"),
        ("She", "She walks home.", "singular subject"),
        ("They", "They are late.", "plural subject"),
        ("her", "The dog saw her.", "object"),
        ("her", "The dog saw her cat.", "possessive"),
        ("on", "The plan depends on the weather.", "preposition"),
    ],
)
def test_kinds_of_gap(key, text, kind):
    assert site_for(key, text).kind.name == kind


@models
@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("but", "The dog came in, but the cat stayed out."),
        ("But", "But why was the door shut?"),
        ("not", "The dog did not bark."),
        ("red", 'He called it "red wine".'),
    ],
)
def test_a_word_whose_rivals_would_not_fit_is_no_gap(key, text):
    assert site_for(key, text) is None


@models
def test_a_phrasal_verb_is_hidden_whole():
    site = site_for("gave", "At last the runner gave up.")
    assert site.gap.of(site.passage.text) == "gave up" and site.as_option("woke") == "woke up"


@models
def test_only_a_verb_whose_form_is_fixed_makes_a_grammar_gap():
    found = sites_of("Tom came in. He wanted to sing, and so he sang.")
    assert [site.key for site in found if site.family is Family.GRAMMAR] == ["sing"]


@models
def test_a_pronoun_that_its_own_sentence_repeats_is_not_fair():
    assert site_for("He", "He fed the dog.").is_fair and not site_for("He", "He fed his dog.").is_fair


@models
def test_one_pronoun_is_not_the_key_twice_close_by():
    text = "Tom came in. He sat down. " + "Rain fell on roofs. " * 15 + "He stood. His coat was wet."
    first, again, possessive = (site for site in sites_of(text) if site.family is Family.REFERENCE)
    assert not fit_together(first, again) and fit_together(first, possessive)


@models
def test_a_word_jammed_against_punctuation_still_shows_the_key():
    site = site_for("say", 'He said,"Nobody knows." What could I say now?')
    assert [echo.text for echo in site.echoes] == ["said"]


@models
def test_a_repeat_far_from_the_gap_is_not_held_against_it():
    text = "Tom came in. He was late. " + "It rained and rained all day. " * 90 + "The bus was late. It was late."
    sites = [site for site in sites_of(text) if site.key == "late"]
    assert [(len(site.repeats), len(site.echoes)) for site in sites] == [(2, 0), (2, 1), (2, 1)]


@models
@pytest.mark.parametrize(
    ("target", "hidden"),
    [
        ("give up", ["gave up", "gave"]),
        ("to afford", ["afforded"]),
        ("child", ["children"]),
        ("look after", ["looked after"]),
        ("in the end", ["In the end"]),
        ("reluctant", []),
    ],
)
def test_a_target_is_found_in_any_form(target, hidden):
    text = "Ann gave up. In the end, she gave the habit up. She looked after the children, which afforded her joy."
    sites = sites_of(text)
    assert [site.gap.of(text) for site in target_sites(target, sites, sites[0].passage)] == hidden


@models
def test_the_note_tells_an_absent_word_from_an_unusable_one():
    passage = parse(load_models().nlp, "The dog ran home.")
    note = missing_words_note(["cat", "the", "dog"], {"dog"}, passage)
    assert note == "Not in the passage: cat. No gap could be made for: the."
