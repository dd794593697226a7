"""A test as its teacher sees it: keys, types, clues and doubts."""

from collections.abc import Sequence

from clozebot.bot.conversation.passage_view import PassageView, name_of
from clozebot.bot.conversation.screens import (
    Block,
    Button,
    Kind,
    Screen,
    Text,
    block,
    button,
    cut,
    heading,
    in_rows,
    note,
    page_among,
    page_buttons,
    size_of,
    strong,
)
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.cloze import LETTERS, Category, ClozeTest, Item
from clozebot.tools.formats.plain_text import describe, plural

_PAGE_CHARACTERS = 2_500  # which leaves room for a remark, or for the agent's words
_SUMMARY_CHARACTERS = 500
_CLUE_CHARACTERS = 300
_DOUBT_CHARACTERS = 350
_ITEMS_PER_PAGE = 10


def draft(
    stored: StoredTest, page: int, terms: str, status: str, hard: Sequence[Block], rows: list[list[Button]]
) -> Screen:
    """`terms` travel along in the paging buttons."""
    test = stored.test
    title = heading(f"{'Posted' if stored.terms else 'Draft'}: {name_of(test)}")
    head = [title, block(cut(_summary(test), _SUMMARY_CHARACTERS)), *[note(status)] * bool(status)]
    room, view = _PAGE_CHARACTERS - size_of(head), _view(test)
    passage = [view.paragraphs([excerpt]) for excerpt in view.excerpts.pages(room - 20)]
    gaps = range(len(test.gaps))
    is_on_one_page = size_of([*passage[0], *(b for gap in gaps for b in _item(test, gap, view))]) <= room
    sections: list[tuple[int | None, Sequence[Block]]] = [(None, part) for part in passage]
    sections += [(gap, _item(test, gap, view, with_sentence=not is_on_one_page)) for gap in gaps]
    sections += [(None, hard)] * bool(hard)
    least = room // (_ITEMS_PER_PAGE + 1) + 1  # so that a page has no more items than it has buttons for
    shown, page, pages = page_among(sections, page, room, lambda section: max(size_of(section[1]), least))
    editable = gaps if len(gaps) <= _ITEMS_PER_PAGE else [gap for gap, _ in shown if gap is not None]
    foot = note(f"Only you can see this. Clues are quoted. Page {page + 1} of {pages}.")
    return Screen(
        [*head, *(each for _, section in shown for each in section), foot],
        [
            *in_rows([button(f"Edit {gap + 1}", "item", stored.id, gap) for gap in editable]),
            page_buttons(page, pages, "draft", stored.id, terms),
            *rows,
        ],
    )


def item(stored: StoredTest, gap: int) -> Screen:
    one = stored.test.gaps[gap]
    swaps = [button(f"Swap {lettered(one, n, 30)}", "swap", stored.id, gap, n) for n in one.distractor_places]
    others = [button("Type a word", "type", stored.id, gap), button("Drop this gap", "drop", stored.id, gap)]
    blocks = _item_alone(stored.test, gap)
    if stored.terms or not stored.is_mine:
        blocks.append(note("A change makes a new draft of yours. This test and its results stay as they are."))
    return Screen(blocks, [swaps, [*others, *undo(stored), back(stored, primary=True)]])


def suggestions(stored: StoredTest, gap: int, place: int, words: Sequence[str]) -> Screen:
    old = cut(stored.test.gaps[gap].options[place], 60)
    advice = f"Choose a word to stand in place of “{old}”." if words else "I found no other sound distractor here."
    return Screen(
        [*_item_alone(stored.test, gap), block(strong(advice))],
        [
            *in_rows([button(f"Use “{cut(w, 60)}”", "use", stored.id, gap, place, n) for n, w in enumerate(words)]),
            [
                button("Type a word", "type", stored.id, gap, place),
                button(f"Make {LETTERS[place]} the key", "rekey", stored.id, gap, place),
                button("Back to the item", "item", stored.id, gap),
            ],
        ],
    )


def hard_words(words: Sequence[tuple[str, str]], level: str, characters: int) -> Block:
    if not words:
        return block(strong(f"No word of the passage is above {level}."))
    listed = ", ".join(f"{word} ({its_level})" for word, its_level in words)
    return block(strong(f"{plural(len(words), 'word')} above {level}: "), cut(listed, characters))


def _item_alone(test: ClozeTest, gap: int) -> list[Block]:
    return [heading(f"Item {gap + 1} · {name_of(test)}"), *_item(test, gap, _view(test), with_sentence=True)]


def back(stored: StoredTest, *, primary: bool = False) -> Button:
    return button("Back to the draft", "draft", stored.id, 0, primary=primary)


def undo(stored: StoredTest) -> list[Button]:
    return [button("Undo", "undo", stored.id)] if stored.edit_of and stored.is_mine and not stored.terms else []


def _summary(test: ClozeTest) -> str:
    if any(item.category for item in test.gaps):
        return describe(test)
    return f"{plural(len(test.gaps), 'gap')}, unchecked. “Judge the items” finds types, clues and second right answers."


def _view(test: ClozeTest) -> PassageView:
    return PassageView(test, hidden=(), number_keys=True)


def _item(test: ClozeTest, gap: int, view: PassageView, *, with_sentence: bool = False) -> list[Block]:
    item = test.gaps[gap]
    options: list[str | Text] = []
    for place in range(len(item.options)):
        options += [" · ", strong(f"{lettered(item, place)} ✓") if item.accepts(place) else lettered(item, place)]
    kind = item.category.label if item.category else ""
    kind += f", {item.confidence:.0%} sure" if item.category and item.confidence is not None else ""
    sentence: list[str | Text] = [*view.sentence(gap).spans, "\n"] if with_sentence else []
    blocks = [block(strong(f"({gap + 1})"), f" {kind}\n", *sentence, *options[1:])]
    if item.doubts:
        blocks.append(block(f"Look again: {cut(' '.join(item.doubts), _DOUBT_CHARACTERS)}", kind=Kind.WRONG))
    return blocks if item.category is Category.SHORT else [*blocks, *view.clues(gap, _CLUE_CHARACTERS)]


def lettered(item: Item, place: int, characters: int = 100) -> str:
    return f"{LETTERS[place]} {cut(item.options[place], characters)}"
