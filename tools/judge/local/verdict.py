"""From an item's features to its category, its second right answers and its clue."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from clozebot.tools.cloze import Category, Item, Judgement, Span
from clozebot.tools.generate.clues import most_attended
from clozebot.tools.judge.local.features import vector_features
from clozebot.tools.judge.local.matching import VisibleWords
from clozebot.tools.judge.local.reading import Reading
from clozebot.tools.logistic import predict
from clozebot.tools.solve.masked_lm import chances

KINDS = ("grammar", "short", "matching", "inference", "unsolvable")
_NEED_A_PASSAGE = ("matching", "inference")
# A missed second answer marks a student wrong, and a false alarm costs a glance, so the bar is low.
FLAG_FROM = 0.2
LONG_FROM = 0.35

_chance = partial(predict, __package__, "weights.json")
_chance_with_vectors = partial(predict, __package__, "second-answers.json")


def item_features(by_distractor: dict[str, list[float]]) -> dict[str, float]:
    """Those of the distractor that suits the sentence best, and the mean over all of them."""
    rival = int(np.argmin(by_distractor["sentence_margin"]))
    means = {f"mean_{name}": float(np.mean(values)) for name, values in by_distractor.items()}
    return {name: values[rival] for name, values in by_distractor.items()} | means


def judged_item(reading: Reading, words: VisibleWords, by_distractor: dict[str, list[float]]) -> Item:
    item, whole = reading.item, item_features(by_distractor)
    is_the_key = [item.options[place].casefold() == item.key.casefold() for place in item.distractor_places]
    risks = np.maximum(_risks(reading, by_distractor), is_the_key)
    if item.disputed and item.evidence:
        risks = np.maximum(risks, np.array(item.evidence.scores)[item.distractor_places])
    unsound = float(1 - np.prod(1 - risks))
    suspects = risks >= min(risks.max(), FLAG_FROM) if unsound >= FLAG_FROM else np.zeros_like(risks, bool)
    also_right = tuple(place for place, is_suspect in zip(item.distractor_places, suspects, strict=True) if is_suspect)

    is_alone = len(words.passage.sentences) == 1
    kinds = {kind: float(_chance(kind, whole)) for kind in KINDS if not (is_alone and kind in _NEED_A_PASSAGE)}
    kinds = {kind: chance / sum(kinds.values()) for kind, chance in kinds.items()}
    kind = "inference" if kinds.get("inference", 0) >= LONG_FROM else max(kinds, key=kinds.__getitem__)
    # Unsolvable and ambiguous would be a flag, and only the risks raise one.
    is_ambiguous = _chance("ambiguous", whole) >= 0.5 and (kind != "unsolvable" or bool(also_right))
    suffix = "" if kind in ("grammar", "short") else "-ambiguous" if is_ambiguous else "-probable"

    passage = words.passage_as_typed
    clue, *second = [span.of(passage) for span in _clues(kind, reading, words)] or [""]
    confidence = round(unsound if also_right else kinds[kind] * (1 - unsound), 2)
    judgement = Judgement(judge="local", confidence=confidence, reasoning=_reasoning(reading, is_alone))
    verdict = {
        "category": Category(kind + suffix),
        "also_right": also_right,
        "judgement": judgement,
        "confidence": None,
    }
    return item.model_copy(update={**verdict, "clue": clue, "second_clue": "".join(second)})


def _risks(reading: Reading, by_distractor: dict[str, list[float]]) -> NDArray[np.float64]:
    """Each distractor's chance of being right. The models learnt from unlike items, so they err in unlike ways."""
    with_vectors = _chance_with_vectors("also_right", {**by_distractor, **vector_features(reading)})
    return (_chance("also_right", by_distractor) + with_vectors) / 2


def _clues(kind: str, reading: Reading, words: VisibleWords) -> list[Span]:
    if kind not in _NEED_A_PASSAGE:
        return [] if kind == "unsolvable" else [reading.sentence]
    passage, gap = words.passage, words.token_at(reading.key)
    if kind == "matching":
        for word in words.forms(reading.item.key, gap) + words.synonyms(reading.item.key, gap):
            if word.sent != gap.sent:
                return [passage.sentence_at(word.idx)]
    return most_attended(reading.attention, passage.sentence_at(reading.key.start), passage)


def _reasoning(reading: Reading, is_alone: bool) -> str:
    alone, whole = (chances(s).scores[reading.item.key_place] for s in (reading.in_sentence, reading.in_passage))
    if is_alone:
        return f"The models give the key {alone:.0%}."
    return f"The models give the key {alone:.0%} from its sentence alone, and {whole:.0%} from the whole passage."
