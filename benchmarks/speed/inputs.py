"""What is timed. No text serves twice in one process, so that no cache can answer for the work."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from clozebot.tools import ClozeTest, InputError, read_passages, read_tests
from clozebot.tools.formats.line_joining import ends_sentence

SIZES = ("small", "large")
_SMALL_RUNS = 3
_ITEMS = 15
_WARM_UP_WORDS = 100
_FEWEST_WORDS = 80


class Sample(NamedTuple):
    """The input of one run of each feature."""

    passage: str
    to_judge: list[ClozeTest]
    tests: list[ClozeTest]
    """To solve, export and take."""
    corpus: str


class Workload(NamedTuple):
    warm_up: Sample
    samples: list[Sample]
    words: int
    """Of a passage, which then runs on to the end of its sentence."""
    students: int
    stored_answers: int

    @property
    def items(self) -> int:
        return sum(len(test.gaps) for test in self.samples[0].tests)


def read_workloads(passages_file: Path, tests_file: Path, scale: float = 1) -> dict[str, Workload]:
    """One for each of `SIZES`. Raises InputError if the files hold too little."""

    def scaled(full: int, least: int = 1) -> int:
        return max(least, round(full * scale))

    texts, all_tests = [passage.text for passage in read_passages(passages_file)], read_tests(tests_file)
    usable, many = [test for test in all_tests if _is_usable(test)], scaled(10)  # chat takes up to 150 items at once
    if len(usable) < (needed := 2 * (1 + _SMALL_RUNS + many)):
        raise InputError(f"{tests_file} has {len(usable)} tests of {_ITEMS} items with a key. Give at least {needed}.")
    small_words, large_words = scaled(300, _FEWEST_WORDS), scaled(3_000, _FEWEST_WORDS)
    tests, paragraphs = iter(usable), _paragraphs(texts)
    everything = " ".join([*texts, *(test.passage for test in all_tests if test.has_key)]).split()

    def sample(words: int, count: int, corpus_words: int) -> Sample:
        passage, corpus = _passage(paragraphs, words), " ".join(everything[:corpus_words])
        return Sample(passage, list(islice(tests, count)), list(islice(tests, count)), corpus)

    warm_up = sample(_WARM_UP_WORDS, 1, _WARM_UP_WORDS)
    small = [sample(small_words, 1, scaled(3_000, _FEWEST_WORDS)) for _ in range(_SMALL_RUNS)]
    large = [sample(large_words, many, scaled(len(everything), _FEWEST_WORDS))]
    return {
        "small": Workload(warm_up, small, small_words, scaled(30, 2), scaled(10_000)),
        "large": Workload(warm_up, large, large_words, scaled(200, 2), scaled(1_000_000)),
    }


def as_json_lines(tests: Sequence[ClozeTest]) -> str:
    return "".join(f"{test.model_dump_json()}\n" for test in tests)


def _is_usable(test: ClozeTest) -> bool:
    """Chat refuses to import an item that has an option twice."""
    return len(test.gaps) == _ITEMS and test.has_key and all(len({*i.options}) == len(i.options) for i in test.gaps)


def _paragraphs(texts: Sequence[str]) -> Iterator[list[str]]:
    yield from (paragraph.split() for text in texts for paragraph in text.split("\n\n"))
    raise InputError("The passages hold too few words. Give more of them, or a smaller --scale.")


def _passage(paragraphs: Iterator[list[str]], words: int) -> str:
    """The next paragraphs, whichever passages they are from, up to the sentence that reaches that many words."""
    taken = []
    while words > 0:
        paragraph = next(paragraphs)
        ends = (n for n in range(words, len(paragraph)) if ends_sentence(paragraph[n - 1]))
        taken.append(" ".join(paragraph[: next(ends, None)]))
        words -= len(paragraph)
    return "\n\n".join(taken)
