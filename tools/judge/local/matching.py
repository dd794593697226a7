"""Where a test shows each option, or a word like it, to a student who only looks for words."""

from collections.abc import Set

import numpy as np
from spacy.language import Language
from spacy.tokens import Token

from clozebot.tools.cloze import ClozeTest, Span
from clozebot.tools.generate.lexicon import is_built_on, lemmas, relations
from clozebot.tools.generate.parsing import SIGHT_TOKENS, parse
from clozebot.tools.generate.spacy_pipeline import unit_vectors

CONTENT_POS = ("NOUN", "VERB", "ADJ", "ADV")


class VisibleWords:
    """The words of a test's passage, less its keys."""

    def __init__(self, nlp: Language, test: ClozeTest) -> None:
        self.passage_as_typed = test.passage
        self.passage = parse(nlp, test.passage)
        doc = self.passage.doc
        self._starts = np.array([token.idx for token in doc])
        self._is_visible = np.array([token.is_alpha for token in doc])
        for key in test.key_spans:
            self._is_visible &= ~self._inside(key)
        self._is_content = np.array([not token.is_stop for token in doc])
        self._vectors = unit_vectors(doc.vocab, [token.text for token in doc])

    def token_at(self, span: Span) -> Token:
        """The head of the words there."""
        words = self.passage.doc.char_span(*span, alignment_mode="expand")
        return words.root if words else self.passage.doc[0]

    def forms(self, option: str, gap: Token) -> list[Token]:
        """The option's inflections, derivations and compounds within sight, nearest first."""
        word = main_word(option)
        own = lemmas(word)
        roots = own.union(*(relations(lemma, pos).family for lemma in own for pos in CONTENT_POS))
        roots |= {other for other in self.passage.tokens_by_lemma for lemma in own if is_built_on(other, lemma)}
        return self._find(roots, gap)

    def synonyms(self, option: str, gap: Token) -> list[Token]:
        found = [relations(lemma, gap.pos_).synonyms for lemma in lemmas(main_word(option)) if gap.pos_ in CONTENT_POS]
        return self._find(set().union(*found), gap)

    def nearness(self, vectors: np.ndarray, gap: Token, sentence: Span, *, inside: bool) -> np.ndarray:
        """For each vector, its highest cosine with a content word in the sentence, or within sight outside it."""
        within_sight = abs(np.arange(len(self._starts)) - gap.i) <= SIGHT_TOKENS
        chosen = self._is_visible & self._is_content & within_sight & (self._inside(sentence) == inside)
        return np.asarray((self._vectors[chosen] @ vectors.T).max(0, initial=0))

    def _find(self, roots: Set[str], gap: Token) -> list[Token]:
        places = {token.i for root in roots for token in self.passage.tokens_by_lemma.get(root, ())}
        near = (place for place in places if self._is_visible[place] and abs(place - gap.i) <= SIGHT_TOKENS)
        return [gap.doc[place] for place in sorted(near, key=lambda place: (abs(place - gap.i), place))]

    def _inside(self, span: Span) -> np.ndarray:
        return (span.start <= self._starts) & (self._starts < span.end)


def main_word(option: str) -> str:
    """The longest word of an option, such as *gave* in *gave up*."""
    return max(option.lower().split(), key=len).strip(""".,;:!?"'“”()""")
