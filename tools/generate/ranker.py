"""Small logistic models that predict a blind reading. scripts/fit_ranker.py fits their weights."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clozebot.tools.cloze import Category
from clozebot.tools.generate.candidate import Candidate, Forecast
from clozebot.tools.generate.closed_sets import Family
from clozebot.tools.generate.lexicon import Kind, antonyms
from clozebot.tools.generate.sites import Site
from clozebot.tools.logistic import predict
from clozebot.tools.mlm import Verdict

# Stands in until the entailment model is asked, so that a promising word gets as far as being asked about.
_HOPED_FOR = Verdict(entailed=-7, contradicted=2)
_OF_AN_ANTONYM = Verdict(entailed=-8, contradicted=7)
_PROMISE_BY_POS = {"ADJ": 0.5, "NOUN": -0.2}
# An exam mix has far more items to choose from, so it can afford to be stricter.
_UNSOUND_PRICES = {"long": 4, "exam": 12}
_LONG_FROM = 0.5
_MATCHING_FROM = 0.3


def group_of(site: Site) -> str:
    """Content words have their own weights, and all other gaps share a set."""
    return "content" if site.is_content else "closed"


def _chance(site: Site, outcome: str, features: Mapping[str, ArrayLike]) -> NDArray[np.float64]:
    return predict(__package__, "ranker.json", f"{group_of(site)} {outcome}", features)


def risks_of(candidate: Candidate, features: Mapping[str, ArrayLike]) -> NDArray[np.float64]:
    return _chance(candidate.site, "also_right", features)


def distractor_features(candidate: Candidate) -> dict[str, ArrayLike]:
    """What bears on whether each distractor would have to be accepted too."""
    site, margin = candidate.site, candidate.margins.mean(0)
    features: dict[str, ArrayLike] = {
        "margin": margin,
        "margin_to_7": np.minimum(margin, 7),
        "least_margin": candidate.margins.min(0),
        # A rare word scores low everywhere. Only a fall from sentence to passage shows the passage rejecting it.
        "rejection": np.clip(margin + candidate.appeal, 0, 8),
        "in_sentence": candidate.in_sentence[:, 1:].mean(0),
        "key_in_passage": candidate.in_passage[:, 0].mean(),
    }
    if not site.is_content:
        return features | _family(site)
    opposites = antonyms(site.lemma, site.pos)
    is_antonym = np.array([lemma in opposites for lemma in candidate.lemmas], bool)
    verdicts = [
        candidate.verdicts.get(word, _OF_AN_ANTONYM if is_opposite else _HOPED_FOR)
        for word, is_opposite in zip(candidate.words, is_antonym, strict=True)
    ]
    return features | {
        # The masked LMs hardly tell a word from its opposite, but readers do.
        "antonym": is_antonym,
        "entailed": [verdict.entailed for verdict in verdicts],
        "contradicted": [verdict.contradicted for verdict in verdicts],
        "rarer_than_key": np.clip(site.zipf - candidate.zipfs, -2, 2),
        "likeness": np.where(is_antonym, 0, candidate.likeness),
        # A word before a noun is often a detail that could as well be another.
        "attributive": site.token.dep_ in ("amod", "compound"),
        "verb": site.pos == "VERB",
        # The entailment model sees one sentence, so it cannot tell "Usually" from "Today".
        "connective": site.kind == Kind("RB", is_capitalised=True),
    }


def item_features(item: Candidate) -> dict[str, float]:
    """What bears on how a finished item is solved."""
    site, distractors, in_sentence = item.site, distractor_features(item), item.in_sentence.mean(0)
    features = {
        "best_appeal": np.clip(item.appeal.max(), -6, 1),
        "mean_appeal": np.clip(item.appeal, -6, 1).mean(),
        "mean_rejection": np.asarray(distractors["rejection"]).mean(),
        "rival_in_sentence": np.asarray(distractors["in_sentence"]).max(),
        "key_share": max(in_sentence[0] - np.logaddexp.reduce(in_sentence), -3),
        "key_in_passage": item.in_passage[:, 0].mean(),
        "sentence_length": np.log(len(site.token.sent)),
    }
    if site.is_content:
        features |= {
            "mean_contradicted": np.asarray(distractors["contradicted"]).mean(),
            # A common word is likely anywhere, which does not make it a rival here.
            "appeal_for_its_frequency": np.clip(item.appeal - (item.zipfs - site.zipf), -6, 2).mean(),
            "antonym": np.asarray(distractors["antonym"]) @ np.exp(np.minimum(item.appeal, 0) / 2),
            "echo": bool(site.echoes),
            "echo_closeness": max((1 / np.log(2 + abs(echo.i - site.token.i)) for echo in site.echoes), default=0),
            "same_word": any(echo.lemma_.lower() == site.lemma for echo in site.echoes),
            "shown_rivals": bool(site.echoes) * item.shown.mean(),
            "synonym_nearby": max(site.nearest_similarity - 0.55, 0),
            "key_zipf": min(site.zipf, 6),
            "noun": site.pos == "NOUN",
            "verb": site.pos == "VERB",
            "adverb": site.pos == "ADV",
        }
    else:
        before = site.passage.doc[site.token.sent.start : site.token.i]
        features |= _family(site) | {
            "opens_sentence": site.kind.is_capitalised,
            "determiner": site.token.dep_ == "det",
            "before_a_verb": site.kind.name in ("link before a verb", "frequency"),
            "may_refer_within": site.family is Family.REFERENCE and any(w.pos_ in ("NOUN", "PROPN") for w in before),
        }
    return {name: float(value) for name, value in features.items()}


def _family(site: Site) -> dict[str, bool]:
    return {str(family): site.family is family for family in Family if family is not Family.CONTENT}


def promise(site: Site) -> float:
    """A guess at a site's worth before any model runs: common words in short sentences, and not repeated."""
    by_kind = _PROMISE_BY_POS.get(site.pos, 0) if site.is_content else 1
    return 0.5 * min(site.zipf, 6) - math.log(len(site.token.sent)) - 1.5 * bool(site.echoes) + by_kind


def forecast(item: Candidate) -> Forecast:
    site, features = item.site, item_features(item)
    long, ambiguous = (float(_chance(site, name, features)) for name in ("long", "ambiguous"))
    matching = float(_chance(site, "matching", features)) if site.repeats else 0
    sentence_alone = "ambiguous" if ambiguous >= 0.5 else "probable"
    risks = risks_of(item, distractor_features(item))
    if site.family is Family.GRAMMAR:
        return Forecast(Category.GRAMMAR, 1 - long, 0, risks)
    is_shown_alone = _is_matching(item)
    if is_shown_alone or (long < _LONG_FROM and site.echoes and matching >= _MATCHING_FROM):
        return Forecast(Category(f"matching-{sentence_alone}"), matching, 0 if is_shown_alone else long, risks)
    if long >= _LONG_FROM:
        return Forecast(Category(f"inference-{sentence_alone}"), long, long, risks)
    return Forecast(Category.SHORT, 1 - long, long, risks)


def worth(expected: Forecast, mix: str) -> float:
    """The chance that an item is of a type that the mix wants, less a price for the chance that it is unsound."""
    is_wanted = mix == "exam" and not expected.category.is_matching
    return (expected.category_chance if is_wanted else expected.long_chance) - _UNSOUND_PRICES[mix] * expected.risk


def _is_matching(item: Candidate) -> bool:
    """Whether the key is shown and no distractor is, either within sight or in the whole passage."""
    if item.site.echoes:
        return not item.shown.any()
    return bool(item.site.repeats) and bool(np.isinf(item.distances).all())
