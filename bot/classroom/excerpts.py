"""Which part of a passage to show when all of it will not fit."""

from collections.abc import Callable, Iterable

from clozebot.tools.cloze import ClozeTest, Span
from clozebot.tools.formats.sentences import split_sentences

# A gap is shown as "(12) _____", which can be this much longer than its key.
_GAP_ALLOWANCE = 10


def paginate[T](things: Iterable[T], size: Callable[[T], int], budget: int) -> list[list[T]]:
    pages: list[list[T]] = [[]]
    used = 0
    for thing in things:
        if pages[-1] and used + size(thing) > budget:
            pages.append([])
            used = 0
        pages[-1].append(thing)
        used += size(thing)
    return pages


class Excerpts:
    """Cuts a test's passage between sentences. Every span is a place in `test.passage`."""

    def __init__(self, test: ClozeTest) -> None:
        self._test = test
        self.passage, self.keys = test.passage, test.key_spans
        self._pieces = split_sentences(self.passage)

    def sentence(self, gap: int) -> Span:
        pieces = self._touching(self.keys[gap])
        return Span(pieces[0].start, pieces[-1].end)

    def clues(self, gap: int) -> list[Span]:
        places = ((self.passage.find(clue), len(clue)) for clue in self._test.gaps[gap].clues)
        return [Span(start, start + length) for start, length in places if start >= 0]

    def shortened(self, span: Span, budget: int) -> Span:
        """As many of the span's first sentences as fit."""
        kept = paginate(self._touching(span), self._size, budget)[0]
        return Span(span.start, min(span.end, kept[-1].end)) if kept else span

    def pages(self, budget: int) -> list[Span]:
        return [Span(page[0].start, page[-1].end) for page in paginate(self._pieces, self._size, budget)]

    def around(self, gap: int, budget: int) -> list[Span]:
        """The gap's sentence, its clues, and the text nearest to them, as far as the budget goes."""
        key = self.keys[gap]
        needed = [piece for span in (key, *self.clues(gap)) for piece in self._touching(span)]
        # A far clue gets neighbours too, or it would stand alone and give itself away.
        nearest = sorted(self._pieces, key=lambda piece: min(abs(piece.start - other.start) for other in needed))
        kept = set(paginate(dict.fromkeys(needed + nearest), self._size, budget)[0])
        excerpts: list[Span] = []
        for before, piece in zip([None, *self._pieces], self._pieces, strict=False):
            if piece in kept:
                excerpts.append(Span(excerpts.pop().start, piece.end) if before in kept else piece)
        return excerpts

    def _touching(self, span: Span) -> list[Span]:
        return [piece for piece in self._pieces if piece.start < span.end and span.start < piece.end]

    def _size(self, piece: Span) -> int:
        gaps = sum(piece.start <= key.start < piece.end for key in self.keys)
        return piece.end - piece.start + 2 + _GAP_ALLOWANCE * gaps
