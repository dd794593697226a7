"""Imports the package with Anki's own engine, and reads the cards as it draws them."""

import tempfile

import pytest
from anki.collection import Collection, ImportAnkiPackageRequest
from lxml import html

from clozebot.tools.export import export_tests


@pytest.fixture
def collection(tmp_path):
    opened = Collection(str(tmp_path / "collection.anki2"))
    yield opened
    opened.close()


@pytest.fixture
def cards_after(collection, tmp_path):
    """Import tests, and return all cards in the order of study."""

    def load(tests):
        [file] = export_tests(tests, "anki")
        path = tmp_path / file.name
        path.write_bytes(file.content)
        collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(path)))
        return [collection.get_card(card) for card in collection.find_cards("", order="c.due")]

    return load


def sides(card):
    output = card.render_output()
    assert not output.question_av_tags
    return output.question_text, output.answer_text


def gap_on(side):
    [gap] = html.fragment_fromstring(side, create_parent="div").find_class("cloze")
    return gap.text_content()


def test_each_gap_is_a_card_with_its_options_in_front_and_its_key_behind(tests, cards_after, shown):
    items = [item for test in tests for item in test.gaps]
    for item, card in zip(items, cards_after(tests), strict=True):
        front, back = sides(card)
        assert gap_on(front) == f"[{' / '.join(item.options)}]"
        assert gap_on(back) == item.key
        assert all(f"Also right: {item.options[place]}" in shown(back) for place in item.also_right)
        for clue in (" ".join(clue.split()) for clue in item.clues):
            assert f"Clue: {clue}" in shown(back)
            assert clue in shown(back).partition("Clue:")[0]
        assert "Clue:" not in front


def test_a_short_passage_is_shown_whole(awkward, cards_after, shown):
    for card in cards_after(awkward):
        assert shown(sides(card)[1]).startswith(" ".join(f"{awkward.title} {awkward.passage}".split()))


def test_a_long_passage_is_cut_to_the_gap_and_its_clue(largest, cards_after, shown):
    front = shown(sides(cards_after(largest)[0])[0])
    assert "[…]" in front
    assert len(front) < 1000


def test_a_title_makes_one_deck(awkward, cards_after, collection):
    [deck] = {collection.decks.name(card.did) for card in cards_after(awkward)}
    assert deck.split("::") == ["clozebot", "Zoë's <café> & {co}: :bar [gap21]"]


def test_an_edited_test_updates_its_cards(story, cards_after, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("time.time", lambda: 1_700_000_000.0)  # Anki takes a note only if it is newer
        before = [card.id for card in cards_after(story)]
    item = story.gaps[0]
    options = tuple(option if option == item.key else option + "ish" for option in item.options)
    cards = cards_after(
        story.model_copy(update={"gaps": (item.model_copy(update={"options": options}), *story.gaps[1:])})
    )
    assert [card.id for card in cards] == before
    assert gap_on(sides(cards[0])[0]) == f"[{' / '.join(options)}]"


def test_different_tests_with_one_id_do_not_replace_each_other(starters, cards_after):
    one, other = (test.model_copy(update={"id": "test"}) for test in starters[:2])
    cards_after(one)
    assert len(cards_after(other)) == len(one.gaps) + len(other.gaps)


def test_no_temporary_file_is_left(story, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    export_tests(story, "anki")
    assert list(scratch.iterdir()) == []
