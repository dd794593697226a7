"""What the neural models make of each item."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clozebot.tools.cloze import ClozeTest, Item, Span
from clozebot.tools.formats.for_models import plain_for_models
from clozebot.tools.formats.sentences import sentence_around
from clozebot.tools.generate.passes import excerpt
from clozebot.tools.mlm import Blank, EntailmentModel, MaskedLM, Query, Scores
from clozebot.tools.progress import Progress
from clozebot.tools.solve.masked_lm import score_with_both

_CLAUSE_BEFORE = re.compile(r"(?:\S++\s*+){0,9}$")  # possessive, or every way to cut up each word is tried
_CLAUSE_AFTER = re.compile(r"(?:\s*\S+){0,9}")
_CLAUSE_CHARACTERS = 90


class Reading(NamedTuple):
    """Each table of scores has a column per option."""

    item: Item
    key: Span
    sentence: Span
    in_passage: Scores
    """Each masked LM's scores, with every gap open."""
    in_sentence: Scores
    entailment: Scores
    """The log-odds that the key's clause entails each option's, and that it contradicts it."""
    vectors: Scores
    """A row for each option: the first masked LM's vector of it, as it stands in the clause."""
    attention: Scores
    """Where the gap looks, by character of the passage."""


def read(
    test: ClozeTest,
    in_passage: Sequence[Scores],
    masked_lms: Sequence[MaskedLM],
    entailment: EntailmentModel,
    progress: Progress,
    gaps: Sequence[int],
) -> list[Reading]:
    """A reading for each of `gaps`. `in_passage` has their scores."""
    text, all_keys = plain_for_models(test.passage), test.key_spans
    items, keys = [test.gaps[gap] for gap in gaps], [all_keys[gap] for gap in gaps]
    sentences = [sentence_around(test.passage, key) for key in keys]
    alone = [
        excerpt(text, sentence, Blank(key, item.options))
        for item, key, sentence in zip(items, keys, sentences, strict=True)
    ]
    in_sentence = score_with_both(masked_lms, alone, progress, "Reading each sentence alone")
    progress("Looking for second right answers", 0)
    clauses = [_clause(text, sentence, key) for sentence, key in zip(sentences, keys, strict=True)]
    pairs = [
        (before + item.key + after, before + item.options[place] + after)
        for item, (before, after) in zip(items, clauses, strict=True)
        for place in item.distractor_places
    ]
    verdicts = iter(entailment.compare(pairs))
    progress("Finding the clues", 0)
    attention = masked_lms[0].attention(text, keys, all_keys)
    in_clauses = [
        Query(before + item.key + after, [Blank(Span(len(before), len(before) + len(item.key)), item.options)])
        for item, (before, after) in zip(items, clauses, strict=True)
    ]
    progress("Comparing the options", 0)
    readings = []
    for number, (item, vectors) in enumerate(zip(items, masked_lms[0].vectors_of_each(in_clauses), strict=True)):
        table = np.zeros((2, len(item.options)), np.float32)
        for place in item.distractor_places:
            table[:, place] = next(verdicts)
        scores = in_passage[number], in_sentence[number], table, vectors
        readings.append(Reading(item, keys[number], sentences[number], *scores, attention[number]))
    return readings


def _clause(text: str, sentence: Span, key: Span) -> tuple[str, str]:
    """Up to nine words on each side of the key."""
    before = _CLAUSE_BEFORE.search(text[max(sentence.start, key.start - _CLAUSE_CHARACTERS) : key.start])
    after = _CLAUSE_AFTER.match(text[key.end : sentence.end])
    return before[0] if before else "", after[0] if after else ""
