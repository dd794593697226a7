"""What the models make of a passage. None of it depends on the method or on alpha, so the latest is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from clozebot.tools.generate.models import Models
from clozebot.tools.generate.parsing import ParsedPassage, parse
from clozebot.tools.generate.passes import Scorer, excerpt, score_in_passage
from clozebot.tools.generate.published.positions import Position, find_positions, is_echoed
from clozebot.tools.generate.published.vocabulary import dictionary_words
from clozebot.tools.generate.spacy_pipeline import unit_vectors
from clozebot.tools.mlm import Blank, MaskedLM, Query, Scores
from clozebot.tools.progress import Progress

# The papers hide one word at a time. With fewer passes than this, a short passage would lose near words together.
_MIN_PASSES = 8
# While it is being scored, a blank with the whole dictionary as its options holds about 0.5 MB.
_BLANKS_AT_ONCE = 256
_MAX_KEPT_VECTORS = 20_000  # 80 MB


@dataclass(frozen=True, eq=False)
class Reading:
    """The score tables have a row of ln P for each position. Their first columns are `words`, and other keys follow."""

    model: MaskedLM
    passage: ParsedPassage
    positions: list[Position]
    words: list[str]
    key_columns: list[int]
    in_sentence: NDArray[np.float16]
    in_passage: NDArray[np.float16]
    _vectors: dict[tuple[Position, str], Scores] = field(default_factory=dict)

    @cached_property
    def echoed(self) -> set[Position]:
        """The positions that the filter leaves out. A key such as *well-known* goes if either part does."""
        doc = self.passage.doc
        tokens = [token.text for token in doc]
        vectors = unit_vectors(doc.vocab, tokens)
        return {
            position
            for position in self.positions
            for part in doc.char_span(*position.span, alignment_mode="expand") or ()
            if part.text[0].isalpha() and is_echoed(part.i, tokens, vectors)
        }

    def vectors(self, position: Position, options: Sequence[str]) -> Scores:
        """The middle layer's vector of each option, read in the clause around the gap."""
        found = {option: self._vectors[position, option] for option in options if (position, option) in self._vectors}
        if new := [option for option in options if option not in found]:
            [vectors] = self.model.vectors_of_each(
                [excerpt(self.passage.text, position.clause, Blank(position.span, new))]
            )
            found.update(zip(new, vectors, strict=True))
        if len(self._vectors) > _MAX_KEPT_VECTORS:
            self._vectors.clear()
        self._vectors.update(((position, option), vector) for option, vector in found.items())
        return np.array([found[option] for option in options])


_latest: dict[tuple[MaskedLM, str], Reading] = {}


def read(models: Models, text: str, progress: Progress) -> Reading:
    """Score the whole dictionary at every position, unless this was the last passage read. Hold `in_use`."""
    if (models.proposer, text) not in _latest:
        _latest.clear()
        _latest[models.proposer, text] = _read(models.proposer, parse(models.nlp, text), progress)
    return _latest[models.proposer, text]


def _read(model: MaskedLM, passage: ParsedPassage, progress: Progress) -> Reading:
    text, words = passage.text, _dictionary(model)
    positions = list(find_positions(text, passage.sentences))
    # Each further token of a key would take a pass over the passage to itself.
    keys = [model.first_token(position.key) for position in positions]
    columns = {option: column for column, option in enumerate(dict.fromkeys([*words, *keys]))}
    options = list(columns)  # shared, as a list for each blank would outweigh the scores
    blanks = [Blank(position.span, options) for position in positions]
    in_passage = np.array(
        score_in_passage(_scorer(model, progress, "Reading the passage"), text, blanks, _MIN_PASSES), np.float16
    )
    queries = [excerpt(text, position.sentence, blank) for position, blank in zip(positions, blanks, strict=True)]
    in_sentence = np.array([row for (row,) in _scorer(model, progress, "Reading each sentence")(queries)], np.float16)
    return Reading(model, passage, positions, words, [columns[key] for key in keys], in_sentence, in_passage)


@lru_cache(1)
def _dictionary(model: MaskedLM) -> list[str]:
    return dictionary_words(model.is_single_token)


def _scorer(model: MaskedLM, progress: Progress, stage: str) -> Scorer:
    def score(queries: Sequence[Query]) -> list[list[Scores]]:
        blanks_per_query = max([1, *(len(query.blanks) for query in queries)])
        size = max(1, min(len(queries), _BLANKS_AT_ONCE // blanks_per_query))
        scores: list[list[Scores]] = []

        def report(done: float) -> None:
            progress(stage, min((len(scores) + done * size) / len(queries), 1))

        for first in range(0, len(queries), size):
            scores += model.score(queries[first : first + size], report)
        return scores

    return score
