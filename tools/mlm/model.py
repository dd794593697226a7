"""Scoring options in blanks with a masked language model."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from clozebot.tools.cloze import Span
from clozebot.tools.mlm.remembering import Remembering
from clozebot.tools.mlm.rows import MAX_ROW_TOKENS, Network, Row, Scores, Tokens
from clozebot.tools.mlm.sharing import run_rows
from clozebot.tools.mlm.windows import OVERLAP, SKIMMING_OVERLAP, window_start

_MASK_TOKENS = ("<mask>", "[MASK]")
_KEPT_OPTION_LISTS = 128


class Blank(NamedTuple):
    """A stretch of text to hide, and the words or phrases to score in its place."""

    span: Span
    options: Sequence[str] = ()


class Query(NamedTuple):
    """A text with blanks, in reading order. They are all hidden at once."""

    text: str
    blanks: Sequence[Blank]


class _Read(NamedTuple):
    """Add the log-probabilities of `token_ids` at `position` to `scores[columns]`."""

    position: int
    token_ids: NDArray[np.int32]
    scores: Scores
    columns: NDArray[np.intp]


class _Options(NamedTuple):
    """The options of one token, as arrays, and the longer ones by column."""

    token_ids: NDArray[np.int32]
    columns: NDArray[np.intp]
    longer: dict[int, Tokens]


class MaskedLM:
    """A RoBERTa- or ModernBERT-style model, whose tokens carry the space before a word."""

    def __init__(self, network: Network, tokenizer: Tokenizer, window_tokens: int = MAX_ROW_TOKENS) -> None:
        self.network, self._tokenizer = network, tokenizer
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "<mask>" in a passage is only text
        added = {token.content: number for number, token in tokenizer.get_added_tokens_decoder().items()}
        self._mask: int = next(added[name] for name in _MASK_TOKENS if name in added)
        self._first, self._last = tokenizer.encode("").ids
        self._width, self._overlap = window_tokens - 2, OVERLAP
        # Most blanks of a passage ask about the same few lists of thousands of words.
        self._options = lru_cache(_KEPT_OPTION_LISTS)(self._encode_options)
        self._single_tokens = {
            token.replace("Ġ", " ", 1): (token_id,)
            for token, token_id in self._tokenizer.get_vocab(with_added_tokens=False).items()
            if token.removeprefix("Ġ").isascii()
        }

    def remembering(self) -> Self:
        """A copy that reads again only the windows that have changed."""
        twin = copy(self)
        twin.network = Remembering(self.network)
        return twin

    def skimming(self) -> Self:
        """A copy that reads a long text in fewer windows, for scores that will be checked."""
        twin = copy(self)
        twin._overlap = SKIMMING_OVERLAP
        return twin

    def is_single_token(self, word: str) -> bool:
        """Whether `word` needs no pass of its own after a space, nor, if it is capitalised, at the start of a text."""
        return f" {word}" in self._single_tokens and (word.islower() or word in self._single_tokens)

    def first_token(self, word: str, *, after_space: bool = True) -> str:
        """As much of `word` as its first token covers."""
        space = " " * after_space
        _, end = self._tokenizer.encode(space + word, add_special_tokens=False).offsets[0]
        return word[: max(end - len(space), 1)]

    def count_tokens(self, words: str, *, after_space: bool = True) -> int:
        return len(self._encode(" " * after_space + words))

    def score(self, queries: Sequence[Query], on_batch: Callable[[float], None] | None = None) -> list[list[Scores]]:
        """Return ln P(option), indexed by query, blank and option.

        All one-token options of a query share one pass per window. An option of k tokens gets k masks, which are
        filled from the left, and its score is the sum over those steps. `on_batch` hears the share that is done.
        """
        results = [[np.zeros(len(blank.options), np.float32) for blank in query.blanks] for query in queries]
        reads_by_row: dict[Tokens, list[_Read]] = defaultdict(list)
        for query, scores in zip(queries, results, strict=True):
            for tokens, read in self._plan(query, scores):
                start, row = self._window(tokens, read.position)
                reads_by_row[row].append(read._replace(position=read.position - start))
        rows = [
            Row("predict", tokens, tuple(read.position for read in reads), tuple(read.token_ids for read in reads))
            for tokens, reads in reads_by_row.items()
        ]
        for reads, log_probs in zip(reads_by_row.values(), run_rows(self.network, rows, on_batch), strict=True):
            parts = np.split(log_probs, np.cumsum([len(read.token_ids) for read in reads[:-1]], dtype=int))
            for read, part in zip(reads, parts, strict=True):
                read.scores[read.columns] += part
        return results

    def attention(self, text: str, spans: Sequence[Span], also_hidden: Sequence[Span] = ()) -> list[Scores]:
        """With every span hidden, where each one looks: a weight per character, set at each token's last character."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        ids, last_characters = np.array(encoding.ids), np.array([end - 1 for _, end in encoding.offsets])
        firsts = np.searchsorted(last_characters, [span.start for span in spans]).tolist()
        for span in (*spans, *also_hidden):
            ids[slice(*np.searchsorted(last_characters, span))] = self._mask
        tokens, by_window = tuple(ids.tolist()), defaultdict(list)
        for number, first in enumerate(firsts):
            by_window[self._window(tokens, first)].append(number)
        rows = [
            Row("attend", row, tuple(firsts[number] - start for number in numbers))
            for (start, row), numbers in by_window.items()
        ]
        weights = [np.zeros(len(text), np.float32) for _ in spans]
        for ((start, _), numbers), flat in zip(by_window.items(), run_rows(self.network, rows), strict=True):
            for number, looks in zip(numbers, flat.reshape(len(numbers), -1), strict=True):
                weights[number][last_characters[start + 1 :][: self._width]] = looks[1:-1]
        return weights

    def vectors(self, text: str, blank: Blank, layer: int | None = None) -> Scores:
        """With each option in the blank, the mean of its tokens' vectors after `layer` layers, or else halfway up.

        Each option takes a pass of its own up to there, so `text` should be short.
        """
        return self.vectors_of_each([Query(text, [blank])], layer)[0]

    def vectors_of_each(self, queries: Sequence[Query], layer: int | None = None) -> list[Scores]:
        """As `vectors`, in shared batches, for queries of one blank."""
        rows = []
        for text, [blank] in queries:
            before = text[: blank.span.start]
            space = " " if before[-1:].isspace() else ""
            left, right = self._encode(before.rstrip()), self._encode(text[blank.span.end :])
            for option in blank.options:
                middle = self._encode(space + option)
                start, row = self._window(left + middle + right, len(left))
                places = range(len(left) - start, min(len(left) + len(middle) - start, len(row)))
                rows.append(Row("embed", row, tuple(places), layer=layer))
        vectors = iter(run_rows(self.network, rows))
        return [np.array([next(vectors) for _ in query.blanks[0].options]) for query in queries]

    def _window(self, tokens: Tokens, position: int) -> tuple[int, Tokens]:
        """The row in which `position` is read, and the position in `tokens` at which that row starts."""
        start = window_start(position, len(tokens), self._width, self._overlap)
        return start - 1, (self._first, *tokens[start : start + self._width], self._last)

    def _encode_options(self, space: str, options: tuple[str, ...]) -> _Options:
        encoded = [self._encode(space + option) for option in options]
        columns = [column for column, option in enumerate(encoded) if len(option) == 1]
        longer = {column: option for column, option in enumerate(encoded) if len(option) > 1}
        return _Options(np.array([encoded[n][0] for n in columns], np.int32), np.array(columns, np.intp), longer)

    def _encode(self, text: str) -> Tokens:
        return self._single_tokens.get(text) or tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _plan(self, query: Query, results: list[Scores]) -> Iterator[tuple[Tokens, _Read]]:
        """The token sequences that a query needs, each with what to read from it."""
        tokens: Tokens = ()
        places: list[tuple[int, str]] = []
        cursor = 0
        for blank in query.blanks:
            before = query.text[cursor : blank.span.start]
            space = " " if before[-1:].isspace() else ""  # a paragraph break too, as the models know spaces better
            tokens += (*self._encode(before.rstrip()), self._mask)
            places.append((len(tokens) - 1, space))
            cursor = blank.span.end
        tokens += self._encode(query.text[cursor:])

        for blank, (position, space), scores in zip(query.blanks, places, results, strict=True):
            options = self._options(space, tuple(blank.options))
            if len(options.columns):
                yield tokens, _Read(position, options.token_ids, scores, options.columns)
            for column, option in options.longer.items():
                for step, token_id in enumerate(option):
                    filler = option[:step] + (self._mask,) * (len(option) - step)
                    filled = tokens[:position] + filler + tokens[position + 1 :]
                    yield filled, _Read(position + step, np.array([token_id], np.int32), scores, np.array([column]))
