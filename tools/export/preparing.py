"""Gets tests ready for any format: keyed, printable and numbered."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise

from clozebot.tools.cloze import ClozeTest, Item
from clozebot.tools.errors import InputError
from clozebot.tools.formats.cleaning import split_lines

UNTITLED = "Cloze test"

# A terminal's colour codes, and characters that XML cannot hold. Each becomes a space, since dropping one could join
# underscores into a gap.
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_MAX_QUESTION_WORDS = 80


def prepared(tests: Sequence[ClozeTest]) -> list[ClozeTest]:
    """Raises InputError unless there are tests, and each has gaps and a key."""
    if not tests:
        raise InputError("There is no test to export.")
    for place, test in enumerate(tests, 1):
        _check(test, "This test" if len(tests) == 1 else f"Test {place} of {len(tests)}")
    return [test for exercise in exercises([_tidied(test) for test in tests]) for test in _numbered(exercise)]


def exercises(tests: Sequence[ClozeTest]) -> list[list[ClozeTest]]:
    """Each passage alone, and each run of separate questions under one title together."""
    found = []
    for (are_questions, _), group in groupby(tests, lambda test: (_is_question(test), test.title)):
        run = list(group)
        found += [run] if are_questions else [[test] for test in run]
    return found


def common_title(tests: Sequence[ClozeTest]) -> str:
    titles = {test.title or UNTITLED for test in tests}
    return titles.pop() if len(titles) == 1 else f"{UNTITLED}s"


def paragraphs(text: str) -> list[str]:
    return text.strip().split("\n\n")


def _check(test: ClozeTest, name: str) -> None:
    if not test.gaps:
        raise InputError(f"{name} has no gaps, so there is nothing to export.")
    numbered = enumerate(test.gaps, test.first_number)
    if unkeyed := [number for number, item in numbered if item.answer is None and item.choice is None]:
        place = "" if len(unkeyed) == len(test.gaps) else f" for gap {unkeyed[0]}"
        raise InputError(f"{name} has no key{place}. Add one, such as 'Answers: 1. B 2. A', or solve the test first.")


def _is_question(test: ClozeTest) -> bool:
    return len(test.gaps) == 1 and len(test.text.split()) <= _MAX_QUESTION_WORDS


def _numbered(exercise: list[ClozeTest]) -> list[ClozeTest]:
    """The teacher's numbers stay if they rise. Questions from JSON are mostly all number 1."""
    if all(one.first_number < other.first_number for one, other in pairwise(exercise)):
        return exercise
    return [test.model_copy(update={"first_number": number}) for number, test in enumerate(exercise, 1)]


def _tidied(test: ClozeTest) -> ClozeTest:
    text = re.sub("\n{3,}", "\n\n", "\n".join(map(_line, split_lines(test.text)))).strip()
    return test.model_copy(
        update={"title": _line(test.title), "text": text, "gaps": tuple(map(_tidied_item, test.gaps))}
    )


def _tidied_item(item: Item) -> Item:
    options = tuple(map(_line, item.options))
    if not all(options):
        raise InputError("An option holds only control characters. Fill it in or remove it.")
    # By wording, since nobody can tell a right option from its twin.
    right = {option for place, option in enumerate(options) if item.accepts(place)}
    also_right = tuple(place for place in item.distractor_places if options[place] in right)
    clues = {"clue": _line(item.clue), "second_clue": _line(item.second_clue)}
    return item.model_copy(update={"options": options, "also_right": also_right, **clues})


def _line(text: str) -> str:
    return re.sub("[ \n]+", " ", _CONTROL.sub(" ", unicodedata.normalize("NFC", text))).strip()
