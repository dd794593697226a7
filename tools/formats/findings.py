"""What a solver or a judge found, in words for people. The command line and the chat draw the same findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clozebot.tools.cloze import LETTERS, Category, ClozeTest, Item, Span
from clozebot.tools.formats.cleaning import clean_characters
from clozebot.tools.formats.plain_text import listed, plural
from clozebot.tools.formats.sentences import sentence_around

_SURE = 0.8
_LIKELY = 0.55


class Finding(NamedTuple):
    """One item."""

    label: str
    headline: str
    sentence: str
    doubts: list[str]
    clues: list[str]
    details: list[str]
    table: list[list[str]]
    """Empty, or a row of headings and then the counts of each window."""


def findings(tests: Sequence[ClozeTest], among: Sequence[ClozeTest] = ()) -> Iterator[Finding]:
    """`among` is the whole file, where `tests` are only a part of it."""
    for label, test, item, key in _numbered(tests, among or tests):
        passage, item = test.passage, item.model_copy(update={"options": tuple(map(_line, item.options))})
        start, end = sentence_around(passage, key)
        sentence = _line(f"{passage[start : key.start]}_____{passage[key.end : end]}")
        clues = [
            _line(clue) for clue in item.clues if item.judgement and not item.is_flagged and clue != passage[start:end]
        ]
        headline = _solution(item) + _verdict(item)
        yield Finding(label, headline, sentence, _doubts(item), clues, _reasons(item) + _chances(item), _table(item))


def summary(tests: Sequence[ClozeTest]) -> str:
    """Who did the work, the totals, and the gaps that deserve a second look."""
    numbered = [(label, item) for label, _, item, _ in _numbered(tests, tests)]
    items = [item for _, item in numbered]
    if not items:
        return "There are no gaps."
    sentences = []
    if all(item.evidence for item in items) and (evidence := items[0].evidence):
        solver = "n-gram" if evidence.solver == "ngram" else "masked-LM"
        sentences.append(f"{plural(len(items), 'gap')} solved by the {solver} solver.")
        if keyed := [item.choice == item.answer for item in items if item.answer is not None]:
            sentences.append(f"It agrees with the key on {sum(keyed):,} of {len(keyed):,}.")
    if judgement := items[0].judgement:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(map(_kind, items)).most_common())
        judge = "the local judge" if judgement.judge == "local" else f"{judgement.model} (prompt {judgement.prompt})"
        sentences.append(f"{plural(len(items), 'item')} judged by {judge}: {kinds}.")
        if judgement.judge == "local" and tests[0].requested and not any(item.is_flagged for item in items):
            sentences.append("It shares the generator's models, so read a generated test yourself too.")
    if doubtful := [f"({label})" for label, item in numbered if _doubts(item)]:
        sentences.append(f"Look again at {listed(doubtful)}.")
    return " ".join(sentences)


def findings_as_text(tests: Sequence[ClozeTest], among: Sequence[ClozeTest] = ()) -> str:
    sections = []
    for found in findings(tests, among):
        lines = [found.sentence, *(f"! {doubt}" for doubt in found.doubts), *(f"Clue: {c}" for c in found.clues)]
        widths = [max(map(len, column)) for column in zip(*found.table, strict=True)]
        rows = [
            "  ".join([words.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)])
            for words, *cells in found.table
        ]
        sections.append("\n    ".join([f"({found.label}) {found.headline}", *lines, *found.details, *rows]))
    return "\n\n".join(sections)


def _numbered(tests: Sequence[ClozeTest], among: Sequence[ClozeTest]) -> Iterator[tuple[str, ClozeTest, Item, Span]]:
    """Gaps keep the teacher's numbers. Where two tests share a number, the test's id tells them apart."""
    numbers = [test.first_number + gap for test in among for gap in range(len(test.gaps))]
    is_unique = len(set(numbers)) == len(numbers)
    for test in tests:
        for number, (item, key) in enumerate(zip(test.gaps, test.key_spans, strict=True), test.first_number):
            name = "" if is_unique else _line(test.id[:40])
            in_test = f"{name}, {number}" if len(test.gaps) > 1 else name
            yield str(number) if is_unique else in_test, test, item, key


def _line(text: str) -> str:
    """A test file keeps its text as it is, terminal escapes and all."""
    return " ".join(clean_characters(text).split())


def _option(item: Item, place: int) -> str:
    return f"{LETTERS[place]}. {item.options[place]}"


def _kind(item: Item) -> str:
    return "Doubtful" if item.is_flagged or item.category is None else item.category.label


def _verdict(item: Item) -> str:
    if not item.judgement:
        return ""
    confidence = item.judgement.confidence
    sureness = "sure" if confidence >= _SURE else "likely" if confidence >= _LIKELY else "unsure"
    return f"  [{_kind(item)}]" if item.is_flagged else f"  [{_kind(item)}, {sureness}]"


def _solution(item: Item) -> str:
    if item.choice is None or item.choice == item.key_place:
        return _option(item, item.key_place)
    is_close = item.evidence and item.evidence.solver == "mlm" and not item.disputed
    unsure = ", which I do not dispute" if is_close else ""
    return f"{_option(item, item.choice)}  [the key is {_option(item, item.key_place)}{unsure}]"


def _doubts(item: Item) -> list[str]:
    if item.disputed and item.choice is not None:
        return [f"The key may be wrong: {_option(item, item.choice)} fits far better."]
    if item.judgement and item.also_right:
        return [f"{' and '.join(_option(item, place) for place in item.also_right)} may be right too."]
    if item.judgement and item.category is Category.UNSOLVABLE_AMBIGUOUS:
        return ["Neither the sentence nor the passage seems to settle this."]
    return []


def _reasons(item: Item) -> list[str]:
    if not item.judgement:
        return []
    votes = ", ".join(f"{count} {category}" for category, count in item.judgement.votes.items())
    return [line for line in (_line(item.judgement.reasoning), votes and f"Votes: {votes}") if line]


def _chances(item: Item) -> list[str]:
    if not item.evidence or item.evidence.solver != "mlm":
        return []
    return [" · ".join(f"{_option(item, n)} {chance:.0%}" for n, chance in enumerate(item.evidence.scores))]


def _table(item: Item) -> list[list[str]]:
    """Windows that no option is found in say nothing."""
    windows = [window for window in item.evidence.windows if any(window.counts)] if item.evidence else []
    rows = [[_line(window.words), *(f"{count:,}" for count in window.counts)] for window in windows]
    return [["", *item.options], *rows] if rows else []
