"""The local judge: logistic models that predict a blind reading. docs/judge.md describes it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from clozebot.tools.cloze import ClozeTest, Item
from clozebot.tools.devices import Device
from clozebot.tools.generate.spacy_pipeline import shared_pipeline
from clozebot.tools.judge.local.features import features
from clozebot.tools.judge.local.matching import VisibleWords
from clozebot.tools.judge.local.reading import Reading, read
from clozebot.tools.judge.local.verdict import judged_item
from clozebot.tools.mlm import Scores
from clozebot.tools.models import entailment_model, in_use, masked_lms
from clozebot.tools.progress import Progress
from clozebot.tools.solve import solved
from clozebot.tools.solve.masked_lm import all_gaps_open, chances, score_with_both
from clozebot.tools.solve.ngrams import load_solver

Examined = tuple[Reading, VisibleWords, dict[str, list[float]]]


def judge_locally(tests: Sequence[ClozeTest], device: Device, progress: Progress) -> list[ClozeTest]:
    with in_use:
        return [
            test.model_copy(update={"gaps": tuple(judged_item(*item) for item in examined)})
            for test, examined in zip(tests, examine(tests, device, progress), strict=True)
        ]


def judge_one(test: ClozeTest, gap: int, device: Device, progress: Progress) -> Item:
    """That item, read with the test's other gaps open."""
    with in_use:
        [[examined]] = examine([test], device, progress, only=gap)
    return judged_item(*examined)


def examine(
    tests: Sequence[ClozeTest], device: Device, progress: Progress, only: int | None = None
) -> Iterator[list[Examined]]:
    """For each test, all that is known about each of its items, or `only` about one."""
    models, entailment = masked_lms(device, progress), entailment_model(device, progress)
    nlp, ngrams = shared_pipeline(progress), load_solver(progress=progress)
    queries = [all_gaps_open(test, only) for test in tests]
    by_gap = iter(score_with_both(models, queries, progress, "Reading as a student would"))
    for test in tests:
        if not test.gaps:
            yield []
            continue
        gaps = range(len(test.gaps)) if only is None else [only]
        in_passage = list(islice(by_gap, len(gaps)))
        test = _with_solutions(test, dict(zip(gaps, in_passage, strict=True)))
        words = VisibleWords(nlp, test)
        readings = read(test, in_passage, models, entailment, progress, gaps)
        yield [(reading, words, features(reading, words, ngrams)) for reading in readings]


def _with_solutions(test: ClozeTest, scores_by_gap: dict[int, Scores]) -> ClozeTest:
    """The solver's work comes free. It is kept where there is no key, or the key is disputed."""
    gaps = list(test.gaps)
    for gap, scores in scores_by_gap.items():
        if (item := solved(gaps[gap], chances(scores))).disputed or not test.has_key:
            gaps[gap] = item
    return test.model_copy(update={"gaps": tuple(gaps)})
