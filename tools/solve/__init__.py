"""Choosing each gap's answer without reading the key. Importing this loads no model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from clozebot.tools.arguments import Tests, checked_tests
from clozebot.tools.cache import CachedResult
from clozebot.tools.cloze import ClozeTest, Evidence, Item
from clozebot.tools.devices import Device
from clozebot.tools.errors import InputError
from clozebot.tools.libraries import importing
from clozebot.tools.progress import Progress, silent

SOLVERS = ("mlm", "ngram")
# A key is disputed where the solver's choice is this many times likelier.
DISPUTE_ODDS = 250
_EVIDENCE = TypeAdapter(list[Evidence])


def solve_tests(
    tests: Tests,
    *,
    solver: str = "mlm",
    store: str | Path | None = None,
    published: bool = False,
    cache: Path | None = None,
    device: Device = None,
    progress: Progress = silent,
) -> list[ClozeTest]:
    """Give every gap a `choice` and its `evidence`. `tests` may be text as a teacher types it.

    The `ngram` solver counts in `store`, or else in its default data, and follows the paper's rule if `published`.
    The `mlm` solver keeps what it finds in the `cache` folder, and loads no model for the same tests again.
    Raises InputError before any model loads, or ModelError.
    """
    if solver not in SOLVERS:
        raise InputError(f"The solvers are {' and '.join(SOLVERS)}.")
    if solver != "ngram" and (store or published):
        raise InputError("A count store and the published rule belong to the ngram solver.")
    tests = checked_tests(tests)
    progress("Starting", 0)
    if solver == "mlm":
        cached = CachedResult(cache, _EVIDENCE, "solve", [test.model_dump() for test in tests], device)
        found = iter(cached.get(lambda: _weigh_options(tests, device, progress)))
    else:
        found = _count_windows(tests, Path(store) if store else None, published, progress)
    return [test.model_copy(update={"gaps": tuple(solved(item, next(found)) for item in test.gaps)}) for test in tests]


def _weigh_options(tests: Sequence[ClozeTest], device: Device, progress: Progress) -> list[Evidence]:
    with importing:
        from clozebot.tools.solve.masked_lm import weigh_options

    return weigh_options(tests, device, progress)


def _count_windows(
    tests: Sequence[ClozeTest], store: Path | None, published: bool, progress: Progress
) -> Iterator[Evidence]:
    from clozebot.tools.solve.ngrams import load_solver

    solver = load_solver(store, published=published, progress=progress)
    for test in tests:
        for item, gap in zip(test.gaps, test.gap_spans, strict=True):
            yield solver.solve(test.text[: gap.start], test.text[gap.end :], item.options)


def solved(item: Item, evidence: Evidence) -> Item:
    scores = evidence.scores
    choice = scores.index(max(scores))
    can_dispute = evidence.solver == "mlm" and item.answer is not None and not item.accepts(choice)
    disputed = can_dispute and scores[choice] >= DISPUTE_ODDS * scores[item.key_place]
    return item.model_copy(update={"choice": choice, "evidence": evidence, "disputed": disputed})
