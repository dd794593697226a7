"""Choosing distractors: words that suit the sentence, and that the passage rules out."""

from collections.abc import Set
from itertools import combinations

import numpy as np
from spacy.language import Language

from clozebot.tools.generate.candidate import Candidate
from clozebot.tools.generate.closed_sets import Family
from clozebot.tools.generate.lexicon import antonyms, close_words, may_follow
from clozebot.tools.generate.models import Pool
from clozebot.tools.generate.ranker import distractor_features, risks_of
from clozebot.tools.generate.sites import Site
from clozebot.tools.generate.spacy_pipeline import unit_vectors
from clozebot.tools.mlm import Scores

_SHORTLIST = 24

# The gates of soundness. Margins and floors are in nats.
_MAX_RISK = 0.05
_MAX_ITEM_RISK = 0.07
_MIN_MARGINS = {Family.CONTENT: 3.0, Family.GRAMMAR: 7.0}
_MIN_CLOSED_MARGIN = 4.0
# Below these a word is often ungrammatical, such as a verb that takes other objects.
_FLOOR, _VERB_FLOOR, _CLOSED_FLOOR = -9.0, -8.0, -10.0
# A word this close behind the key fits the gap as well, and so may its synonyms.
_GOOD_FILLER_MARGIN = 2.0
_MAX_GOOD_FILLERS = 5
_MAX_LEVELS_ABOVE = 1
_RISK_PER_NAT = 0.025  # what one nat of appeal is worth
_SHOWN_BONUS = 2.5
_REJECTION_WEIGHT = 0.4
_CONTRADICTION_WEIGHT = 0.15
_ZIPF_WEIGHT = 0.4
_NATS_PER_LETTER = 0.02
_MAX_OVERLAP = 0.72
_MAX_KEY_LENGTH_RATIO = 1.5


def propose(site: Site, pool: Pool, in_passage: Scores, in_sentence: Scores, max_level: float | None) -> Candidate:
    """Shortlist a site's distractors from one model's scores for its key and its whole pool."""
    best = np.argsort(-in_passage[1:])[:_MAX_GOOD_FILLERS]
    fillers = [place for place in best if in_passage[0] - in_passage[1 + place] < _GOOD_FILLER_MARGIN]
    welcome = unit_vectors(site.token.vocab, [site.key, *(pool.words[place] for place in fillers)])
    likeness = (pool.vectors @ welcome.T).max(1)
    distances = site.passage.distances(pool.lemmas, site.token)
    scores = in_passage[None], in_sentence[None]
    whole = Candidate(site, pool.words, pool.lemmas, pool.zipfs, distances, pool.vectors, likeness, *scores)

    too_close = _too_close(site, [pool.lemmas[place] for place in fillers])
    article = site.passage.doc[max(site.token.i - 1, 0)].lower_
    allowed = [
        place
        for place in _sound_risks(whole)
        if not _is_banned(whole, place, too_close)
        and pool.levels[place] <= (max_level or site.passage.level + _MAX_LEVELS_ABOVE)
        and may_follow(article, pool.words[place])
    ]
    return whole.keep(allowed[: _SHORTLIST if site.is_content else None])


def _too_close(site: Site, good_fillers: list[str]) -> set[str]:
    if site.closed_set:
        return site.closed_set.too_close(site.lemma)
    if not site.is_content:
        return set()
    close = (close_words(lemma, site.pos) for lemma in (site.lemma, *good_fillers))
    return set(site.roots).union(*close) - antonyms(site.lemma, site.pos)


def keep_same_tag(candidate: Candidate, nlp: Language) -> Candidate:
    """Drop the content words that, put in the sentence, are not tagged as the key is."""
    site, text = candidate.site, candidate.site.passage.text
    if not site.is_content:
        return candidate
    before, after = text[site.sentence.start : site.span.start], text[site.span.end : site.sentence.end]
    unused = [name for name in nlp.pipe_names if name not in ("tok2vec", "tagger")]
    docs = nlp.pipe((before + word + after for word in candidate.words), disable=unused)
    tags = [next((token.tag_ for token in doc if token.idx == len(before)), "") for doc in docs]
    return candidate.keep([place for place, tag in enumerate(tags) if tag == site.token.tag_])


def _sound_risks(candidate: Candidate) -> dict[int, float]:
    """The places of the sound distractors, best first, each with its risk of being right too.

    For a target word the others follow, since it becomes a gap in any case.
    """
    site, features = candidate.site, distractor_features(candidate)
    risk = risks_of(candidate, features)
    min_margin = _MIN_MARGINS.get(site.family, _MIN_CLOSED_MARGIN)
    is_safe = (risk < _MAX_RISK) & (candidate.margins.min(0) >= min_margin)
    fits = candidate.in_sentence[:, 1:].mean(0) > _floor(site)
    merit = (
        np.minimum(candidate.appeal, 1) + _REJECTION_WEIGHT * np.asarray(features["rejection"]) - risk / _RISK_PER_NAT
    )
    if site.is_content:
        merit += _CONTRADICTION_WEIGHT * np.asarray(features["contradicted"]) - _ZIPF_WEIGHT * candidate.zipfs
    if site.echoes:  # spotting the key elsewhere does not settle a gap whose rival stands there too
        merit += _SHOWN_BONUS * candidate.shown
    if site.closed_set:  # words of one meaning tie, so take the one that looks most like the key
        merit -= _NATS_PER_LETTER * np.array([abs(len(word) - len(site.key)) for word in candidate.words])
    order = np.lexsort((-merit, ~fits, ~is_safe))
    places = order if site.target else order[(is_safe & fits)[order]]
    return dict(zip(places.tolist(), risk[places].tolist(), strict=True))


def _floor(site: Site) -> float:
    if site.family is Family.GRAMMAR:
        return -np.inf
    return _CLOSED_FLOOR if site.closed_set else _VERB_FLOOR if site.pos == "VERB" else _FLOOR


def sound_only(candidate: Candidate, banned: frozenset[str]) -> Candidate:
    """With every sound distractor that is not `banned`, best first."""
    return candidate.keep([place for place in _sound_risks(candidate) if not _is_banned(candidate, place, banned)])


def _is_banned(candidate: Candidate, place: int, banned: Set[str]) -> bool:
    return not banned.isdisjoint((candidate.words[place].lower(), candidate.lemmas[place]))


def choose(candidate: Candidate, count: int, banned: frozenset[str] = frozenset()) -> Candidate | None:
    """The best sound distractors that can stand together, no content word `banned`. None if there are too few."""
    site, risks = candidate.site, _sound_risks(candidate)
    places = [place for place in risks if not (site.is_content and _is_banned(candidate, place, banned))]
    if len({candidate.lemmas[place] for place in places}) < count:
        return None
    clashes = {pair for pair in combinations(places, 2) if _overlap(candidate, *pair)}
    last_resort = None
    for chosen in combinations(places, count):
        if clashes.isdisjoint(combinations(chosen, 2)):
            is_sound = sum(risks[place] for place in chosen) < _MAX_ITEM_RISK
            if is_sound and not _stands_out(site, [candidate.words[place] for place in chosen]):
                return candidate.keep(list(chosen))
            last_resort = last_resort or chosen
    return candidate.keep(list(last_resort)) if site.target and last_resort else None


def _stands_out(site: Site, words: list[str]) -> bool:
    is_lone_phrase = " " in site.key and not any(" " in word for word in words)
    return is_lone_phrase or len(site.key) > _MAX_KEY_LENGTH_RATIO * sum(map(len, words)) / len(words)


def _overlap(candidate: Candidate, first: int, second: int) -> bool:
    """Two options that mean the same cannot both be right, so a student can strike out both."""
    lemma, other, pos = candidate.lemmas[first], candidate.lemmas[second], candidate.site.pos
    if not candidate.site.is_content or other in antonyms(lemma, pos):
        return lemma == other
    return other in close_words(lemma, pos) or candidate.vectors[first] @ candidate.vectors[second] > _MAX_OVERLAP
