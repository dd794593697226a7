"""How many strong Long items a passage can give, and which part of a long one gives most."""

from pydantic import BaseModel, ConfigDict

from clozebot.tools.cloze import ClozeTest, Passage, Span
from clozebot.tools.devices import Device
from clozebot.tools.formats.limits import MAX_GAPS
from clozebot.tools.formats.plain_text import plural
from clozebot.tools.formats.sentences import split_sentences
from clozebot.tools.generate import as_passage, default_gap_count, generate_cloze
from clozebot.tools.progress import Progress, silent

STRONG_FROM = 0.7
EXCERPT_WORDS = 300
_MIN_WORDS_TO_EXCERPT = 450
# More gaps than a test would have, so that a rich passage can show it.
_TRIED_PER_USUAL_GAP = 1.5


class Suitability(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    words: int
    usual_gaps: int
    """How many gaps a test of this length has."""
    strong_items: int
    """How many Long items with a confidence of `STRONG_FROM` or more can stand in one test."""
    excerpt: str = ""
    """In a long text, the whole sentences that hold most of them with their clues."""
    strong_in_excerpt: int = 0


def assess_passage(passage: str | Passage, *, device: Device = None, progress: Progress = silent) -> Suitability:
    """Takes about as long as making a test. Raises InputError before any model loads, or ModelError."""
    passage = as_passage(passage)
    usual = default_gap_count(passage)
    count = min(round(_TRIED_PER_USUAL_GAP * usual), MAX_GAPS)
    return suitability_of(generate_cloze(passage, count, device=device, progress=progress), usual)


def suitability_of(test: ClozeTest, usual_gaps: int) -> Suitability:
    text = test.passage
    strong = [
        (key, clues)
        for key, clues, item in zip(test.key_spans, test.clue_spans, test.gaps, strict=True)
        if item.is_long and (item.confidence or 0) >= STRONG_FROM
    ]
    found = Suitability(id=test.id, words=len(text.split()), usual_gaps=usual_gaps, strong_items=len(strong))
    if found.words < _MIN_WORDS_TO_EXCERPT or not strong:
        return found

    def merit(excerpt: tuple[Span, Span]) -> tuple[int, bool]:
        opening, whole = excerpt
        held = sum(
            opening.end <= key.start < whole.end and all(whole.start <= c.start and c.end <= whole.end for c in clues)
            for key, clues in strong
        )
        return held, text[: whole.start][-1:] in "\n"

    best = max(_excerpts(text), key=merit)
    return found.model_copy(update={"excerpt": best[1].of(text), "strong_in_excerpt": merit(best)[0]})


def describe_suitability(found: Suitability) -> str:
    share = found.strong_items / found.usual_gaps
    verdict = "well" if share >= 0.8 else "fairly well" if share >= 0.5 else "poorly"
    words = (
        f"This passage suits a Long-inference test {verdict}. It gives {plural(found.strong_items, 'strong item')}, "
        f"and a test of its {found.words:,} words has {plural(found.usual_gaps, 'gap')}."
    )
    if found.excerpt:
        words += f" Its best {len(found.excerpt.split())} words hold {found.strong_in_excerpt} of the strong items."
    return words


def _excerpts(text: str) -> list[tuple[Span, Span]]:
    """Each run of sentences that just reaches the length, with its first sentence, which never holds a gap."""
    sentences = split_sentences(text)
    sizes = [len(sentence.of(text).split()) for sentence in sentences]
    runs, end, words = [], 0, 0
    for first, opening in enumerate(sentences):
        while words < EXCERPT_WORDS and end < len(sentences):
            words, end = words + sizes[end], end + 1
        if words >= EXCERPT_WORDS:
            runs.append((opening, Span(opening.start, sentences[end - 1].end)))
        words -= sizes[first]
    return runs
