"""The words of a passage that are hard for a class."""

import re

from clozebot.tools.formats.for_models import plain_for_models
from clozebot.tools.generate.wishes import LEVELS, level_limit

_WORD = re.compile(r"(?<![\w'./@])[A-Za-z]{3,}(?![\w@]|'t\b|\.[a-z])")
_SENTENCE_START = re.compile(r"(^|[.!?:\n])[\s\"'(]*$")


def hard_words(text: str, level: str) -> list[tuple[str, str]]:
    """Each word above the CEFR `level`, once and in reading order, with its own level. Names are left out.

    Raises InputError if `level` is none.
    """
    limit, text = level_limit(level), plain_for_models(text)

    from clozebot.tools.generate import lexicon

    hard: dict[str, str] = {}
    for found in _WORD.finditer(text):
        word = found[0].lower()
        own_level = lexicon.level(word)
        opens_sentence = _SENTENCE_START.search(text[max(found.start() - 8, 0) : found.start()])
        is_name = not found[0].islower() and not (opens_sentence and lexicon.is_in_dictionary(word))
        if own_level > limit and not is_name and lexicon.lemmas(word).isdisjoint(hard):
            hard[word] = LEVELS[min(int(own_level + 0.5), len(LEVELS)) - 1]
    return list(hard.items())
