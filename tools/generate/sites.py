"""The words of a passage that could become gaps."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.tokens import Span as Words
from spacy.tokens import Token
from wordfreq import zipf_frequency

from clozebot.tools.cloze import Span
from clozebot.tools.generate.closed_sets import CLOSED_SETS, ClosedSet, Family
from clozebot.tools.generate.lexicon import POS_BY_TAG, Kind, is_built_on, lemmas, relations
from clozebot.tools.generate.parsing import SIGHT_TOKENS, ParsedPassage
from clozebot.tools.generate.slots import VERB_FORM, opens_sentence, slots
from clozebot.tools.generate.spacy_pipeline import unit_vectors

_AFTER_A_KEY = re.compile(r"[.,;:!?\")]*(\s|$)|—")
# A word that recurs nearby more often than this is the topic, and gives itself away.
_MAX_REPEATS = 4
_NEARBY_TOKENS = 200
_CLAUSE_TOKENS = 9


@dataclass(frozen=True, eq=False)
class Site:
    """A word or a set phrase that could become a gap."""

    passage: ParsedPassage
    words: Words
    kind: Kind
    particle: Token | None = None
    """That of a phrasal verb. The models see it, and it goes into the gap, where every option repeats it."""
    target: str = ""
    """The teacher's word that this is a form of. Such a gap is made even where it is weak."""

    @cached_property
    def token(self) -> Token:
        return self.words[0]

    @cached_property
    def key(self) -> str:
        return self.words.text

    @cached_property
    def span(self) -> Span:
        """What the options differ in."""
        return Span(self.words.start_char, self.words.end_char)

    @property
    def gap(self) -> Span:
        """What is hidden from the student."""
        return Span(self.span.start, self.particle.idx + len(self.particle)) if self.particle else self.span

    def as_option(self, word: str) -> str:
        return word + self.passage.text[self.span.end : self.gap.end]

    @property
    def closed_set(self) -> ClosedSet | None:
        return CLOSED_SETS.get(self.kind.name)

    @cached_property
    def family(self) -> Family:
        if self.closed_set:
            return self.closed_set.family
        return Family.GRAMMAR if self.kind.name == VERB_FORM else Family.CONTENT

    @property
    def is_content(self) -> bool:
        return self.family is Family.CONTENT

    @cached_property
    def lemma(self) -> str:
        return self.closed_set.meaning(self.key) if self.closed_set else self.token.lemma_.lower()

    @property
    def pos(self) -> str:
        return self.token.pos_

    @cached_property
    def sentence(self) -> Span:
        return self.passage.sentence_at(self.token.idx)

    @cached_property
    def roots(self) -> frozenset[str]:
        """The key, its lemmas and the words derived from them."""
        return frozenset(lemmas(self.key.lower()) | relations(self.lemma, self.pos).family)

    @cached_property
    def repeats(self) -> list[Token]:
        """The words elsewhere that show a content word: its forms, its family and its compounds."""
        if not self.is_content:
            return []
        by_lemma = self.passage.tokens_by_lemma
        compounds = [word for word in by_lemma if is_built_on(word, self.lemma) or is_built_on(self.lemma, word)]
        found = {repeat.i for word in (*self.roots, *compounds) for repeat in by_lemma.get(word, ())}
        return [self.passage.doc[position] for position in sorted(found - {self.token.i})]

    @cached_property
    def echoes(self) -> list[Token]:
        """The repeats within sight."""
        return [word for word in self.repeats if abs(word.i - self.token.i) <= SIGHT_TOKENS]

    @cached_property
    def nearest_similarity(self) -> float:
        """The cosine between the key and the most similar other word nearby."""
        doc, place = self.passage.doc, self.token.i
        skipped = {place, *(word.i for word in self.echoes)}
        nearby = doc[max(place - _NEARBY_TOKENS + 1, 0) : place + _NEARBY_TOKENS]
        others = [
            word.text for word in nearby if word.tag_ in POS_BY_TAG and not word.is_stop and word.i not in skipped
        ]
        vectors = unit_vectors(doc.vocab, [self.key, *others])
        return float(np.max(vectors[1:] @ vectors[0], initial=0))

    @cached_property
    def zipf(self) -> float:
        return zipf_frequency(self.key, "en")

    @property
    def is_fair(self) -> bool:
        """Whether nothing hands the key over. The first sentence stays whole, to set the scene."""
        if self.span.start <= self.passage.sentences[0].end:
            return False
        if self.family is Family.REFERENCE and self.pos == "PRON":
            return not any(word.lower_ in self.roots and word != self.token for word in self.token.sent)
        in_own_sentence = any(self.sentence.start <= word.idx < self.sentence.end for word in self.echoes)
        nearby = sum(abs(word.i - self.token.i) < _NEARBY_TOKENS for word in self.echoes)
        return not in_own_sentence and nearby <= _MAX_REPEATS

    def is_shown_in(self, title: str) -> bool:
        return any(not self.roots.isdisjoint(lemmas(word)) for word in re.findall(r"[^\W\d_]+", title.lower()))

    def clause(self, word: str) -> str:
        """The part of the sentence around the gap, with `word` in it."""
        doc, sentence, words = self.token.doc, self.token.sent, self.words
        before = doc[max(sentence.start, words.start - _CLAUSE_TOKENS) : words.start]
        after = doc[words.end : min(sentence.end, words.end + _CLAUSE_TOKENS)]
        return f"{before.text_with_ws}{word}{words[-1].whitespace_}{after.text}".strip()


def find_sites(passage: ParsedPassage) -> Iterator[Site]:
    """Every word that can be blanked, in reading order. A verb may come twice, for its meaning and for its form."""
    text, covered = passage.text, 0
    for token in passage.doc:
        # With no space before it, a lower-case word is seldom one token, and each option would cost passes.
        is_plain = token.is_title if opens_sentence(token) else token.is_lower and text[token.idx - 1].isspace()
        if token.i < covered or not (token.is_alpha and is_plain):
            continue
        for name, words in slots(token):
            if _AFTER_A_KEY.match(text, words.end_char):
                covered = words.end
                particle = _particle(token, text) if name in POS_BY_TAG else None
                yield Site(passage, words, Kind(name, token.is_title), particle)


def _particle(verb: Token, text: str) -> Token | None:
    found = (child for child in verb.rights if child.dep_ == "prt" and child.i == verb.i + 1)
    return next((word for word in found if _AFTER_A_KEY.match(text, word.idx + len(word))), None)
