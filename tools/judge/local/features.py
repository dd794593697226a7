"""The numbers that the local judge goes by. Those of an item are repeated in the row of each of its distractors."""

import numpy as np
from lemminflect import getAllLemmas, getInflection
from numpy.typing import ArrayLike
from spacy.tokens import Token
from wordfreq import zipf_frequency

from clozebot.tools.cloze import Item
from clozebot.tools.generate.closed_sets import CLOSED_SETS
from clozebot.tools.generate.lexicon import FUNCTION_WORDS, lemmas, may_follow, relations
from clozebot.tools.generate.spacy_pipeline import unit_vectors
from clozebot.tools.judge.local.matching import CONTENT_POS, VisibleWords, main_word
from clozebot.tools.judge.local.reading import Reading
from clozebot.tools.solve.ngrams import NgramSolver

Columns = dict[str, ArrayLike]
"""One value for the item, or one for each option."""


def features(reading: Reading, words: VisibleWords, ngrams: NgramSolver) -> dict[str, list[float]]:
    """A value for each distractor under each name."""
    item, gap = reading.item, words.token_at(reading.key)
    columns = _from_models(reading) | _from_ngrams(reading, words, ngrams) | _from_words(reading, gap)
    columns |= _from_matching(reading, words, gap) | _from_parse(reading, words, gap) | _from_closed_sets(item)
    return {
        name: np.broadcast_to(np.asarray(column, float), len(item.options))[item.distractor_places].tolist()
        for name, column in columns.items()
    }


def vector_features(reading: Reading) -> dict[str, ArrayLike]:
    """They show what sort of word each is. Some sorts, such as a detail or a link, are easily replaced."""
    return {
        "vector": reading.vectors[reading.item.distractor_places],
        "key_vector": reading.vectors[reading.item.key_place],
    }


def _from_models(reading: Reading) -> Columns:
    key = reading.item.key_place
    in_passage, in_sentence = reading.in_passage.mean(0), reading.in_sentence.mean(0)
    margins, sentence_margin = reading.in_passage[:, [key]] - reading.in_passage, in_sentence[key] - in_sentence
    directions = reading.vectors / np.linalg.norm(reading.vectors, axis=1, keepdims=True)
    return {
        "margin": np.clip(margins.mean(0), -5, 14),
        "least_margin": np.clip(margins.min(0), -5, 14),
        "sentence_margin": np.clip(sentence_margin, -6, 12),
        # A rare word scores low everywhere. Only a fall from sentence to passage shows the passage rejecting it.
        "rejection": np.clip(margins.mean(0) - sentence_margin, -4, 10),
        "in_passage": np.maximum(in_passage, -18),
        "in_sentence": np.maximum(in_sentence, -16),
        "key_in_passage": np.clip(in_passage[key], -10, 0),
        "key_in_sentence": np.clip(in_sentence[key], -10, 0),
        "key_chance_in_passage": np.exp(min(in_passage[key], 0)),
        "key_chance_in_sentence": np.exp(min(in_sentence[key], 0)),
        "entailed": reading.entailment[0],
        "contradicted": reading.entailment[1],
        "likeness_in_clause": directions @ directions[key],
    }


def _from_ngrams(reading: Reading, words: VisibleWords, ngrams: NgramSolver) -> Columns:
    text, key, sentence = words.passage.text, reading.key, reading.sentence
    sides = text[sentence.start : key.start], text[key.end : sentence.end]
    scores = np.array(ngrams.solve(*sides, reading.item.options, explain=False).scores)
    return {"ngram_margin": np.clip(scores[reading.item.key_place] - scores, -5, 8)}


def _from_words(reading: Reading, gap: Token) -> Columns:
    options, key = [main_word(option) for option in reading.item.options], reading.item.key_place
    found = [relations(lemma, gap.pos_) for lemma in lemmas(options[key]) if gap.pos_ in CONTENT_POS]
    zipfs = np.array([zipf_frequency(option, "en") for option in options])
    vectors = unit_vectors(gap.vocab, options)
    article = gap.doc[max(gap.i - 1, 0)].lower_
    return {
        "zipf": zipfs,
        "key_zipf": zipfs[key],
        "likeness": vectors @ vectors[key],
        "synonym": [any(lemmas(option) & (r.synonyms | r.near) for r in found) for option in options],
        "antonym": [any(lemmas(option) & r.antonyms for r in found) for option in options],
        "same_family": [
            bool(lemmas(option) & lemmas(options[key]).union(*(r.family for r in found))) for option in options
        ],
        "function_word": [option in FUNCTION_WORDS or gap.vocab[option].is_stop for option in options],
        "misfit": [not _takes_tag(option, gap) or not may_follow(article, option) for option in options],
    }


def _from_closed_sets(item: Item) -> Columns:
    """The models find *Yet* unlikely everywhere, so only a list shows that it can stand for *But*."""
    found = [_closed_relation(item.key.lower(), option.lower()) for option in item.options]
    return {f"{name}_meaning": [relation == name for relation in found] for name in ("same", "near", "other")}


def _closed_relation(key: str, option: str) -> str | None:
    shared = [closed for closed in CLOSED_SETS.values() if key in closed.groups and option in closed.groups]
    if any(closed.meaning(option) == closed.meaning(key) for closed in shared):
        return "same"
    if any(closed.meaning(option) in closed.too_close(closed.meaning(key)) for closed in shared):
        return "near"
    return "other" if shared else None


def _takes_tag(word: str, gap: Token) -> bool:
    if gap.pos_ not in CONTENT_POS:
        return True
    forms = (getInflection(lemma, gap.tag_) for lemma in getAllLemmas(word, gap.pos_).get(gap.pos_, ()))
    return any(word in inflections for inflections in forms)


def _from_matching(reading: Reading, words: VisibleWords, gap: Token) -> Columns:
    item, sentence, key = reading.item, reading.sentence, reading.item.key_place
    forms = [words.forms(option, gap) for option in item.options]
    outside = [[word for word in found if not sentence.start <= word.idx < sentence.end] for found in forms]
    vectors = unit_vectors(gap.vocab, [main_word(option) for option in item.options])
    far, near = (words.nearness(vectors, gap, sentence, inside=inside) for inside in (False, True))
    return {
        "shown": np.log1p([len(found) for found in outside]),
        "key_shown": np.log1p(len(outside[key])),
        "key_shown_exactly": any(word.lower_ == item.key.lower() for word in outside[key]),
        "key_shown_alone": bool(outside[key]) and sum(map(bool, outside)) == 1,
        "key_closeness": 1 / np.log(2 + abs(outside[key][0].i - gap.i)) if outside[key] else 0,
        "key_in_own_sentence": len(forms[key]) > len(outside[key]),
        "key_synonym_shown": bool(words.synonyms(item.key, gap)),
        "topic": far,
        "key_topic": far[key],
        "sentence_topic": near,
        "key_sentence_topic": near[key],
    }


def _from_parse(reading: Reading, words: VisibleWords, gap: Token) -> Columns:
    text, sentence = words.passage.text, reading.sentence
    on_words = reading.attention * words.passage.is_letter
    return {
        "looks_outside": 1 - on_words[slice(*sentence)].sum() / np.maximum(on_words.sum(), 1e-9),
        "sentence_length": np.log(len(sentence.of(text).split())),
        "first_word": not any(map(str.isalnum, text[sentence.start : reading.key.start])),
        # A word before a noun is often a detail that could as well be another.
        "attributive": gap.dep_ in ("amod", "compound", "nummod"),
        **{pos.lower(): gap.pos_ == pos for pos in (*CONTENT_POS, "PRON", "AUX")},
        "preposition": gap.pos_ in ("ADP", "PART"),
        "conjunction": gap.pos_ in ("CCONJ", "SCONJ"),
    }
