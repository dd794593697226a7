"""A passage's sentences, tags and lemmas."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc, Token

from clozebot.tools.cloze import Span
from clozebot.tools.formats.for_models import plain_for_models
from clozebot.tools.generate.lexicon import lemmas, level

SIGHT_TOKENS = 500
"""A word further from a gap than this is no help to a reader. In a long passage, most words recur somewhere."""
_SENTENCE_END = re.compile(r"[.!?…][\"')\]]* $")


class ParsedPassage(NamedTuple):
    text: str
    """The passage with plain quotes, as the models read it."""
    doc: Doc
    sentences: list[Span]
    tokens_by_lemma: dict[str, list[Token]]
    level: float
    """The CEFR level that covers nearly all of its words."""
    is_letter: NDArray[np.bool_]
    """For each character, whether it is part of a word."""

    def distances(self, lemmas: list[str], token: Token) -> NDArray[np.float32]:
        """How many tokens away each lemma stands, which is infinite if it is absent."""
        here = token.i
        present = self.tokens_by_lemma.keys() & lemmas
        nearest = {lemma: min(abs(other.i - here) for other in self.tokens_by_lemma[lemma]) for lemma in present}
        return np.array([nearest.get(lemma, math.inf) for lemma in lemmas], np.float32)

    def sentence_at(self, position: int) -> Span:
        return next(sentence for sentence in self.sentences if position < sentence.end)


def parse(nlp: Language, text: str) -> ParsedPassage:
    text = plain_for_models(text)
    doc = nlp.make_doc(text)
    for token in doc[1:]:
        token.is_sent_start = _starts_sentence(token, text[max(token.idx - 6, 0) : token.idx])
    doc = nlp(doc)
    sentences = [Span(found.start_char, found.start_char + len(found.text.rstrip())) for found in doc.sents]
    tokens_by_lemma = defaultdict(list)
    for token in doc:
        if token.is_alpha:
            for lemma in lemmas(token.lower_) | {token.lemma_.lower()}:
                tokens_by_lemma[lemma].append(token)
    levels = [level(word) for word in {token.text for token in doc if token.is_alpha and token.is_lower}]
    is_letter = np.fromiter(map(str.isalnum, text), bool)
    return ParsedPassage(
        text, doc, sentences, dict(tokens_by_lemma), float(np.percentile(levels or [1], 95)), is_letter
    )


def _starts_sentence(token: Token, before: str) -> bool | None:
    """Settle the clear cases, since the parser alone cuts inside clauses and strands quotation marks."""
    if before.endswith("\n"):
        return True
    if not _SENTENCE_END.search(before):
        return False
    if token.nbor(-1).text == "." and not token.is_lower:
        return True
    return None
