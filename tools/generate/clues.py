"""Finding the sentences that settle each gap."""

from clozebot.tools.cloze import Span
from clozebot.tools.generate.candidate import Plan
from clozebot.tools.generate.parsing import ParsedPassage
from clozebot.tools.mlm import Scores

# The runner-up is quoted too when it draws at least this share of the best sentence's attention.
_SECOND_CLUE_SHARE = 0.15
# Readers explain a pronoun or a connective by the sentence before it more often than the model looks there.
_PREVIOUS_SENTENCE_WEIGHT = 3
# A one-sentence item that is this likely to be Long after all gets a clue from outside too.
_MAY_BE_LONG_FROM = 0.25


def find_clues(plan: Plan, attention: Scores) -> list[Span]:
    """One or two quotations, in reading order. `attention` is where the model looks from this gap."""
    site, expected = plan.site, plan.forecast
    if expected.category.is_long:
        return most_attended(attention, site.sentence, site.passage, points_back=not site.is_content)
    if expected.category.is_matching:
        return [site.passage.sentence_at(min(site.repeats, key=lambda word: abs(word.i - site.token.i)).idx)]
    others = (
        most_attended(attention, site.sentence, site.passage, 1) if expected.long_chance >= _MAY_BE_LONG_FROM else []
    )
    return sorted([site.sentence, *others])


def most_attended(
    attention: Scores, own_sentence: Span, passage: ParsedPassage, limit: int = 2, *, points_back: bool = False
) -> list[Span]:
    on_words = attention * passage.is_letter  # idle attention rests on punctuation
    weights = {s: float(on_words[s.start : s.end].sum()) for s in passage.sentences if s != own_sentence}
    if points_back and (place := passage.sentences.index(own_sentence)):
        weights[passage.sentences[place - 1]] *= _PREVIOUS_SENTENCE_WEIGHT
    best = sorted(weights, key=lambda sentence: -weights[sentence])[:limit]
    clues = sorted(sentence for sentence in best if weights[sentence] >= _SECOND_CLUE_SHARE * weights[best[0]])
    if len(clues) == 2 and clues[0].end + 1 == clues[1].start:
        return [Span(clues[0].start, clues[1].end)]
    return clues
