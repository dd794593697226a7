"""The masked-LM solver: two models read the test with every gap open, and their scores are averaged."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from clozebot.tools.cloze import ClozeTest, Evidence, Span
from clozebot.tools.devices import Device
from clozebot.tools.formats.for_models import plain_for_models
from clozebot.tools.formats.sentences import sentence_around
from clozebot.tools.mlm import Blank, MaskedLM, Query, Scores
from clozebot.tools.models import in_use, masked_lms
from clozebot.tools.progress import Progress

# Set on development items; docs/solve.md names them. The chain rule pays for every token, but a longer option is no
# less likely to be the key, so each further token earns this many nats back.
_NATS_PER_EXTRA_TOKEN = 2.3
_NATS_PER_LOGIT = 1.25
_NEIGHBOURS = 1


def weigh_options(tests: Sequence[ClozeTest], device: Device, progress: Progress) -> list[Evidence]:
    """For every gap of every test, in order, each option's chance of being the key."""
    with in_use:
        by_gap = score_with_both(masked_lms(device, progress), list(map(all_gaps_open, tests)), progress, "Solving")
    return [chances(scores) for scores in by_gap]


def chances(scores: Scores) -> Evidence:
    logits = scores.mean(0).astype(float) / _NATS_PER_LOGIT
    shares = np.exp(logits - np.logaddexp.reduce(logits))
    return Evidence(solver="mlm", scores=tuple(float(f"{share:.4g}") for share in shares))


def all_gaps_open(test: ClozeTest, only: int | None = None) -> Query:
    """With `only`, the other gaps have no options, so that no window but that gap's is read."""
    options = [item.options if only in (None, gap) else () for gap, item in enumerate(test.gaps)]
    return Query(test.text, list(map(Blank, test.gap_spans, options, strict=True)))


def score_with_both(
    models: Sequence[MaskedLM], queries: Sequence[Query], progress: Progress, stage: str
) -> list[Scores]:
    """For every blank that has options, a row of log scores per model."""

    def report(number: int, done: float) -> None:
        progress(stage, (number + done) / len(models))

    by_model = [_score(model, queries, partial(report, number)) for number, model in enumerate(models)]
    return [np.vstack(rows) for rows in zip(*by_model, strict=True)]


def _score(model: MaskedLM, queries: Sequence[Query], on_batch: Callable[[float], None]) -> list[Scores]:
    """A longer option costs a pass per token, so it is scored whole among its neighbouring sentences only.

    The rest of the passage then counts through what it does to the option's first token.
    """
    whole, near, extra_tokens = [], [], []
    for query in queries:
        text = plain_for_models(query.text)
        blanks = [_in_fitting_case(model, query.text, blank) if blank.options else blank for blank in query.blanks]
        heads = []
        for blank in blanks:
            spaced = text[: blank.span.start][-1:].isspace()
            heads.append(Blank(blank.span, [model.first_token(o, after_space=spaced) for o in blank.options]))
            if not blank.options:
                continue
            extra_tokens.append(np.array([model.count_tokens(o, after_space=spaced) - 1 for o in blank.options]))
            if extra_tokens[-1].any():
                context = sentence_around(query.text, blank.span, _NEIGHBOURS)
                near.append(_excerpt(text, context, blanks, Blank(blank.span, [*blank.options, *heads[-1].options])))
        whole.append(Query(text, heads))
    scored = model.score([*whole, *near], on_batch)
    results = [scores for by_blank in scored[: len(whole)] for scores in by_blank if len(scores)]
    corrections = (np.concatenate(by_blank).reshape(2, -1) for by_blank in scored[len(whole) :])
    for scores, extra in zip(results, extra_tokens, strict=True):
        if extra.any():
            as_whole, as_head = next(corrections)
            scores += as_whole - as_head + _NATS_PER_EXTRA_TOKEN * extra
    return results


def _excerpt(text: str, context: Span, blanks: Sequence[Blank], asked: Blank) -> Query:
    """`context`, with its other gaps still open."""
    inside = [blank.span for blank in blanks if context.start <= blank.span.start and blank.span.end <= context.end]
    return Query(
        context.of(text),
        [Blank(span.shifted(-context.start), asked.options if span == asked.span else ()) for span in inside],
    )


def _in_fitting_case(model: MaskedLM, text: str, blank: Blank) -> Blank:
    """Teachers type options in lower case at the start of a sentence, and word processors capitalise them anywhere."""
    options = [plain_for_models(option) for option in blank.options]
    before = text[sentence_around(text, blank.span).start : blank.span.start]
    if not any(map(str.isalnum, before)):
        return Blank(blank.span, [option[:1].upper() + option[1:] for option in options])
    lowered = [option[:1].lower() + option[1:] for option in options]
    is_mid_sentence = before.rstrip()[-1].isalnum()
    if (
        is_mid_sentence
        and all(o[:1].isupper() for o in options)
        and all(model.is_single_token(o.split()[0]) for o in lowered)
    ):
        return Blank(blank.span, lowered)
    return Blank(blank.span, options)
