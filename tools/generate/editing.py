"""Changing one item of a test, and no other. Importing this loads no model."""

import random
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clozebot.tools.cloze import GAP, ClozeTest, Item, Passage, Span, with_blanks
from clozebot.tools.devices import Device
from clozebot.tools.errors import InputError
from clozebot.tools.formats.cleaning import clean_characters
from clozebot.tools.formats.limits import MAX_GAPS
from clozebot.tools.generate.wishes import DEFAULT_OPTIONS, MAX_WORD_CHARACTERS, MIN_OPTIONS, Wishes, parse_wishes
from clozebot.tools.progress import Progress, silent

if TYPE_CHECKING:
    from clozebot.tools.generate.long_method import LongMethod

SUGGESTIONS = 5


def drop_gap(test: ClozeTest, gap: int) -> ClozeTest:
    """The test with that gap's key put back. Gaps count from 0. Raises InputError if there is no such gap."""
    _item(test, gap)
    return _with_gaps(test, [pair for n, pair in enumerate(zip(test.key_spans, test.gaps, strict=True)) if n != gap])


def add_gap(
    test: ClozeTest, word: str, *, level: str | None = None, device: Device = None, progress: Progress = silent
) -> ClozeTest:
    """The test with a gap at the best place where a form of `word` stands. Raises InputError or ModelError."""
    options = max(len(test.gaps[0].options), MIN_OPTIONS) if test.gaps else DEFAULT_OPTIONS
    wishes, spans = parse_wishes([word], level, options), test.key_spans
    if len(wishes.words) != 1:
        raise InputError("Give one word or phrase of the passage.")
    if len(test.gaps) >= MAX_GAPS:
        raise InputError(f"A test has at most {MAX_GAPS} gaps.")

    from clozebot.tools.generate.assembly import drafts_of
    from clozebot.tools.generate.doubts import HIDES_A_CLUE
    from clozebot.tools.generate.targets import occurrences
    from clozebot.tools.models import in_use

    with in_use:
        method = _method(test, wishes, spans, device, progress)
        drafts = drafts_of(Passage(title=test.title, text=test.passage), method, method.plan(1))
    [target] = wishes.words
    if not drafts:
        starts = {found[0].idx for found in occurrences(target, method.passage)}
        if not starts:
            raise InputError(f"“{target}” is not in the passage.")
        if all(any(span.start <= start < span.end for span in spans) for start in starts):
            raise InputError(f"“{target}” is a gap already.")
        raise InputError(f"No gap could be made for “{target}”. Try a noun, verb, adjective, adverb or connective.")
    [draft], rng = drafts, random.Random(f"{target} {test.text}")
    item = draft.item(test.passage, rng.randrange(options), rng)
    clues = [clue for other, found in zip(test.gaps, test.clue_spans, strict=True) if other.is_long for clue in found]
    if any(map(draft.key.overlaps, clues)):
        item = item.model_copy(update={"doubts": (*item.doubts, HIDES_A_CLUE)})
    return _with_gaps(test, sorted([*zip(spans, test.gaps, strict=True), (draft.key, item)], key=lambda pair: pair[0]))


def suggest_distractors(
    test: ClozeTest, gap: int, *, level: str | None = None, device: Device = None, progress: Progress = silent
) -> list[str]:
    """Up to five sound distractors that the item does not have, best first. Raises InputError or ModelError."""
    item, spans = _item(test, gap), test.key_spans
    wishes, own = parse_wishes(level=level), spans.pop(gap)

    from clozebot.tools.models import in_use

    with in_use:
        words = _method(test, wishes, spans, device, progress).alternatives(own, item.options)
    return words[:SUGGESTIONS]


def replace_distractor(
    test: ClozeTest, gap: int, place: int, word: str, *, device: Device = None, progress: Progress = silent
) -> ClozeTest:
    """The test with `word` as that option, and the item judged again. Raises InputError or ModelError.

    What the judge finds goes into the item's `doubts`, and never changes which options are marked right.
    """
    item = _item(test, gap)
    if place not in item.distractor_places:
        raise InputError("That option is the key." if place == item.key_place else "There is no such option.")
    options = list(item.options)
    options[place] = _typed_option(word, item)
    accepted = tuple(other for other in item.also_right if other != place)
    changed = Item(options=tuple(options), answer=item.key_place, also_right=accepted)

    from clozebot.tools.generate.doubts import doubts_of, slips_in
    from clozebot.tools.judge.local import judge_one

    edited = _with_item(test, gap, changed)
    judged = judge_one(edited, gap, device, progress)
    judged = judged.model_copy(update={"also_right": tuple(n for n in judged.also_right if n not in accepted)})
    findings = {
        **judged.model_dump(include={"category", "clue", "second_clue"}),
        "confidence": judged.judgement.confidence if judged.judgement and not judged.is_flagged else None,
        "doubts": (*doubts_of(judged), *slips_in(edited, gap, place)),
    }
    return _with_item(test, gap, changed.model_copy(update=findings))


def _item(test: ClozeTest, gap: int) -> Item:
    if gap not in range(len(test.gaps)):
        raise InputError("There is no such gap.")
    return test.gaps[gap]


def _typed_option(word: str, item: Item) -> str:
    """In the case of the other options, so that it does not stand out."""
    word = " ".join(clean_characters(word).split())
    if not any(map(str.isalnum, word)) or len(word) > MAX_WORD_CHARACTERS or GAP in word:
        raise InputError(f"An option is a word or a phrase of up to {MAX_WORD_CHARACTERS} characters.")
    if word.casefold() in (option.casefold() for option in item.options):
        raise InputError(f"“{word}” is an option already.")
    if all(option[:1].isupper() for option in item.options):
        return word[0].upper() + word[1:]
    is_common_word = word[1:].islower() and not re.match(r"I\b", word)
    return word.lower() if is_common_word and all(option.islower() for option in item.options) else word


def _method(
    test: ClozeTest, wishes: Wishes, open_gaps: Sequence[Span], device: Device, progress: Progress
) -> LongMethod:
    from clozebot.tools.generate.long_method import LongMethod
    from clozebot.tools.generate.models import load_models
    from clozebot.tools.generate.parsing import parse

    models = load_models(device, progress)
    return LongMethod(models, parse(models.nlp, test.passage), wishes, progress, fill=False, open_gaps=open_gaps)


def _with_item(test: ClozeTest, gap: int, item: Item) -> ClozeTest:
    return test.model_copy(update={"gaps": (*test.gaps[:gap], item, *test.gaps[gap + 1 :]), "note": None})


def _with_gaps(test: ClozeTest, gaps: Sequence[tuple[Span, Item]]) -> ClozeTest:
    """What was asked of the generator, and its note, no longer describe the test."""
    text = with_blanks(test.passage, [span for span, _ in gaps])
    items = tuple(item for _, item in gaps)
    return test.model_copy(
        update={"text": text, "gaps": items, "requested": test.requested and len(items), "note": None}
    )
