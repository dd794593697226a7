"""Asking the models about sites: given the passage, given the sentence, or with every gap open."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from clozebot.tools.cloze import Span
from clozebot.tools.generate.candidate import Candidate
from clozebot.tools.generate.models import Models
from clozebot.tools.generate.passes import excerpt, score_in_passage
from clozebot.tools.generate.sites import Site
from clozebot.tools.mlm import Blank, MaskedLM, Query, Scores
from clozebot.tools.progress import Progress

Asked = Sequence[tuple[Site, Sequence[str]]]


@dataclass(frozen=True)
class SiteScorer:
    """Each method gives, for each site, ln P of each option."""

    models: Models
    text: str
    progress: Progress
    open_gaps: Sequence[Span]

    def in_passage(self, model: MaskedLM, asked: Asked, stage: str, min_passes: int = 1) -> list[Scores]:
        score = partial(self._with_open_gaps, model, stage)
        return self._summed(asked, score_in_passage(score, self.text, self._blanks(asked), min_passes))

    def in_sentence(self, model: MaskedLM, asked: Asked, stage: str) -> list[Scores]:
        blanks = zip(asked, self._blanks(asked), strict=True)
        queries = [excerpt(self.text, site.sentence, blank) for (site, _), blank in blanks]
        return self._summed(asked, [scores for (scores,) in model.score(queries, partial(self.progress, stage))])

    def together(self, asked: Asked) -> list[Scores]:
        """All hidden at once, with a row for each model."""
        query, stage = Query(self.text, self._blanks(asked)), "Checking the test as a student sees it"
        by_model = [self._summed(asked, self._with_open_gaps(model, stage, [query])[0]) for model in self._rereaders]
        return [np.vstack(rows) for rows in zip(*by_model, strict=True)]

    @cached_property
    def _rereaders(self) -> list[MaskedLM]:
        """A test is read again whenever a gap is replaced, which changes little of a long passage."""
        return [self.models.proposer.remembering(), self.models.checker.remembering()]

    def ask_entailment(self, candidates: Sequence[Candidate]) -> bool:
        """Fill in the content words' `verdicts`. False if none was missing."""
        unasked = [(c, word) for c in candidates if c.site.is_content for word in c.words if word not in c.verdicts]
        pairs = [(item.site.clause(item.site.key), item.site.clause(word)) for item, word in unasked]
        for (item, word), verdict in zip(unasked, self.models.entailment.compare(pairs), strict=True):
            item.verdicts[word] = verdict
        return bool(unasked)

    def _with_open_gaps(self, model: MaskedLM, stage: str, queries: Sequence[Query]) -> list[list[Scores]]:
        hidden = [Blank(gap) for gap in self.open_gaps]
        queries = [Query(self.text, sorted([*query.blanks, *hidden], key=lambda b: b.span)) for query in queries]
        results = model.score(queries, partial(self.progress, stage))
        return [[scores for scores in by_blank if len(scores)] for by_blank in results]

    def _blanks(self, asked: Asked) -> list[Blank]:
        return [
            Blank(site.span, [word for group in self._groups(site, options) for word in group])
            if site.closed_set
            else Blank(site.span, options)
            for site, options in asked
        ]

    def _summed(self, asked: Asked, by_site: list[Scores]) -> list[Scores]:
        def summed(site: Site, options: Sequence[str], scores: Scores) -> Scores:
            sizes = [len(group) for group in self._groups(site, options)]
            return np.logaddexp.reduceat(scores, np.cumsum([0, *sizes[:-1]]))

        return [
            summed(site, options, scores) if site.closed_set else scores
            for (site, options), scores in zip(asked, by_site, strict=True)
        ]

    def _groups(self, site: Site, options: Sequence[str]) -> list[list[str]]:
        return [self.models.stand_ins(site, option) for option in options]
