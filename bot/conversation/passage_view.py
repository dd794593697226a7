"""Drawing parts of a test's passage. This is the only code that decides whether a key shows."""

from collections.abc import Collection, Iterator, Mapping
from textwrap import shorten

from clozebot.bot.classroom.excerpts import Excerpts
from clozebot.bot.conversation.screens import Block, Kind, Style, Text, note
from clozebot.tools.cloze import ClozeTest, Passage, Span
from clozebot.tools.formats.sentences import split_sentences

PAGE_CHARACTERS = 2_400
_QUOTE_CHARACTERS = 600
_NAME_CHARACTERS = 60
_BLANK = "_____"


def name_of(source: ClozeTest | Passage) -> str:
    """Its title, or else its first sentence alone: a later one may hold a key of another test on the passage."""
    opening = source.text[: 4 * _NAME_CHARACTERS]
    first = next((sentence.of(opening) for sentence in split_sentences(opening)), "")
    return shorten(source.title or first, _NAME_CHARACTERS, placeholder="…")


class PassageView:
    """A test as one reader may see it: the `hidden` gaps are blank, and the others hold their keys."""

    def __init__(
        self,
        test: ClozeTest,
        hidden: Collection[int],
        current: int | None = None,
        *,
        number_keys: bool = False,
        guesses: Mapping[int, str] | None = None,
    ) -> None:
        """`guesses` are a student's own words for hidden gaps."""
        self._guesses = guesses or {}
        self.excerpts = Excerpts(test)
        self._passage, self._keys = self.excerpts.passage, self.excerpts.keys
        self._hidden, self._current, self._number_keys = hidden, current, number_keys

    def paragraphs(self, excerpts: list[Span]) -> list[Block]:
        """The excerpts, with a mark wherever text is left out."""
        blocks, cursor = [], 0
        for excerpt in [*excerpts, Span(len(self._passage), len(self._passage))]:
            if self._passage[cursor : excerpt.start].strip():
                blocks.append(note("[…]"))
            if excerpt.end > excerpt.start:
                blocks.append(Block(Kind.BODY, list(self._spans(excerpt))))
            cursor = excerpt.end
        return blocks

    def sentence(self, gap: int) -> Block:
        return Block(Kind.BODY, list(self._spans(self.excerpts.sentence(gap))))

    def clues(self, gap: int, characters: int = _QUOTE_CHARACTERS) -> list[Block]:
        quotes = (self.excerpts.shortened(clue, characters) for clue in self.excerpts.clues(gap))
        return [Block(Kind.QUOTE, list(self._spans(quote))) for quote in quotes]

    def _spans(self, excerpt: Span) -> Iterator[Text]:
        cursor = excerpt.start
        for gap, key in enumerate(self._keys):
            if key.start < excerpt.end and excerpt.start < key.end:
                if key.start > cursor:
                    yield Text(self._passage[cursor : key.start])
                yield self._gap(gap, key)
                cursor = key.end
        if excerpt.end > cursor:
            yield Text(self._passage[cursor : excerpt.end])

    def _gap(self, gap: int, key: Span) -> Text:
        if gap in self._guesses:
            return Text(f"({gap + 1}) [{self._guesses[gap]}]")
        if gap in self._hidden:
            return Text(f"({gap + 1}) {_BLANK}", Style.CURRENT if gap == self._current else Style.PLAIN)
        number = f"({gap + 1}) " if self._number_keys else ""
        return Text(number + key.of(self._passage), Style.FILLED)
