"""The `long` method: screen every word with one model, check the best with a second, then check the test whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clozebot.tools.cloze import Span
from clozebot.tools.generate import distractors, selection
from clozebot.tools.generate.candidate import Candidate, Plan
from clozebot.tools.generate.closed_sets import Family
from clozebot.tools.generate.lexicon import lemmas, level
from clozebot.tools.generate.models import Models
from clozebot.tools.generate.parsing import ParsedPassage
from clozebot.tools.generate.passes import masks_per_pass
from clozebot.tools.generate.ranker import forecast, promise, worth
from clozebot.tools.generate.scoring import SiteScorer
from clozebot.tools.generate.sites import Site, find_sites
from clozebot.tools.generate.targets import target_sites
from clozebot.tools.generate.wishes import Wishes
from clozebot.tools.progress import Progress

_MAX_SCREENING_PASSES = 6
# Each family but content words gets at most this share of the screening.
_SCREENED_SHARE = 0.25
_MAX_PLACES_PER_TARGET = 3
_MIN_KEY_IN_PASSAGE = -7.0
_CHECKED_PER_GAP = 2.5
_SPARE_CHECKS = 2
# Of gaps that exclude one another, only the best few are worth checking.
_MAX_CHECKED_RIVALS = 2
_MAX_VERDICTS = 8
_MAX_WORTH_LOST = 0.15


@dataclass(frozen=True)
class LongMethod:
    models: Models
    passage: ParsedPassage
    wishes: Wishes
    progress: Progress
    fill: bool = True
    """Whether other words may join the target words."""
    open_gaps: Sequence[Span] = ()
    """Those that a test already has. They stay hidden from the models."""

    @cached_property
    def _scorer(self) -> SiteScorer:
        return SiteScorer(self.models, self.passage.text, self.progress, self.open_gaps)

    @cached_property
    def _all_sites(self) -> list[Site]:
        sites = (site for site in find_sites(self.passage) if self.models.pool_for(site).words)
        return [site for site in sites if not any(map(site.gap.overlaps, self.open_gaps))]

    @cached_property
    def _open_keys(self) -> frozenset[str]:
        return frozenset(lemma for gap in self.open_gaps for lemma in lemmas(gap.of(self.passage.text).lower()))

    def plan(self, count: int, title: str = "") -> list[Plan]:
        """At most `count` sound gaps, in reading order."""
        return self.select(self.supply(count, title), count)

    def supply(self, count: int, title: str) -> list[Plan]:
        """Enough sound gaps to choose `count` from, best first."""
        screened = self._ranked(self._screen(self._sites(title)))
        return self._vetted(self._check(self._shortlist(screened, count)))

    def select(self, waiting: list[Plan], count: int) -> list[Plan]:
        """Fill the test, best first, and read it with every gap open.

        A gap that no longer holds is replaced. One whose clue the others hide competes again, at its lower worth.
        """
        chosen: list[Plan] = []
        last_read: list[Plan] = []
        demoted: set[Site] = set()
        while True:
            chosen = selection.fill(chosen, waiting, count, self.wishes.mix)
            if [plan.site for plan in chosen] == [plan.site for plan in last_read]:
                return last_read
            before = {plan.site: plan.worth for plan in chosen}
            survivors = self._with_all_gaps_open(chosen)
            starved = [p for p in survivors if p.site not in demoted and p.worth < before[p.site] - _MAX_WORTH_LOST]
            demoted.update(plan.site for plan in starved)
            last_read = survivors if len(survivors) == len(chosen) else []
            chosen = [plan for plan in survivors if not any(plan.site is other.site for other in starved)]
            waiting = [plan for plan in waiting if plan.site not in before]
            for plan in starved:
                waiting.insert(next((n for n, p in enumerate(waiting) if _rank(p) > _rank(plan)), len(waiting)), plan)

    def alternatives(self, key: Span, options: Sequence[str]) -> list[str]:
        """Sound distractors for the gap at `key`, other than its `options`, best first."""
        sites = target_sites(key.of(self.passage.text).lower(), self._all_sites, self.passage)
        banned = self._open_keys.union(*(lemmas(option.lower()) for option in options))
        for found in self._screen([site for site in sites if site.gap == key][:1]):
            site = replace(found.site, target="")
            taken = banned.union(word.lower() for word in found.words if site.as_option(word) in options)
            shortlist = distractors.keep_same_tag(replace(found, site=site), self.models.nlp)
            [checked] = self._check([distractors.sound_only(shortlist, taken)])
            self._scorer.ask_entailment([checked])
            return [site.as_option(word) for word in distractors.sound_only(checked, taken).words]
        return []

    def _screen(self, sites: Sequence[Site]) -> list[Candidate]:
        """Each site's likeliest distractors, by the first model."""
        proposer, pools = self.models.proposer, {site: self.models.pool_for(site) for site in sites}
        asked = [(site, [site.key, *pools[site].words]) for site in sites]
        reader = proposer.skimming() if self.fill else proposer
        in_passage = self._scorer.in_passage(reader, asked, "Reading the passage")
        # A key that the model cannot guess from the passage is one that the passage does not settle.
        likely = [n for n, scores in enumerate(in_passage) if scores[0] > _MIN_KEY_IN_PASSAGE or sites[n].target]
        in_sentence = self._scorer.in_sentence(proposer, [asked[n] for n in likely], "Finding wrong options")
        return [
            distractors.propose(sites[n], pools[sites[n]], in_passage[n], scores, self.wishes.max_level)
            for n, scores in zip(likely, in_sentence, strict=True)
        ]

    def _check(self, candidates: list[Candidate]) -> list[Candidate]:
        """With the second model's scores added."""
        asked = [(candidate.site, candidate.options) for candidate in candidates]
        checker = self.models.checker
        in_passage = self._scorer.in_passage(checker, asked, "Checking with a second model", min_passes=2)
        in_sentence = self._scorer.in_sentence(checker, asked, "Checking each sentence")
        return [
            replace(
                candidate,
                in_passage=np.vstack([candidate.in_passage, whole]),
                in_sentence=np.vstack([candidate.in_sentence, alone]),
            )
            for candidate, whole, alone in zip(candidates, in_passage, in_sentence, strict=True)
        ]

    def _vetted(self, candidates: list[Candidate], banned: frozenset[str] = frozenset()) -> list[Plan]:
        """Ask the entailment model about the chosen distractors, and choose again, until all have been asked about."""
        while True:
            self.progress("Looking for second right answers", 0)
            plans = self._ranked(candidates, banned)
            if not self._scorer.ask_entailment([plan.item for plan in plans]):
                return plans
            candidates = [_without_endless_tries(plan.source) for plan in plans]

    def _sites(self, title: str) -> list[Site]:
        sites = self._all_sites
        targets = [
            site
            for word in self.wishes.words
            for site in sorted(target_sites(word, sites, self.passage), key=lambda site: not site.is_fair)[
                :_MAX_PLACES_PER_TARGET
            ]
        ]
        if not self.fill:
            return sorted(targets, key=lambda site: site.span)
        taken = {site.token for site in targets}
        others = [site for site in sites if site.token not in taken and self._is_usable(site, title)]
        room = _MAX_SCREENING_PASSES * masks_per_pass(self.passage.text)
        seen: Counter[Family] = Counter()
        promising = []
        for site in sorted(others, key=promise, reverse=True):
            seen[site.family] += 1
            if site.is_content or seen[site.family] <= _SCREENED_SHARE * room:
                promising.append(site)
        return sorted([*targets, *promising[:room]], key=lambda site: site.span)

    def _is_usable(self, site: Site, title: str) -> bool:
        max_level = self.wishes.max_level
        return (
            (site.family is not Family.GRAMMAR or self.wishes.mix == "exam")
            and all(map(self.models.can_score, self.models.stand_ins(site, site.key)))
            and not site.is_shown_in(title)
            and (not max_level or level(site.as_option(site.key).lower()) <= max_level)
            and site.is_fair
        )

    def _shortlist(self, plans: list[Plan], count: int) -> list[Candidate]:
        room = round(_CHECKED_PER_GAP * count) + _SPARE_CHECKS
        limits = selection.limits(self.wishes.mix, room)
        used: Counter[str] = Counter()
        shortlist: list[Candidate] = []
        for plan in plans:
            has_room = len(shortlist) < room and selection.is_within(limits, used, plan)
            rivals = (not selection.fit_together(plan.site, other.site) for other in shortlist)
            if plan.site.target or (has_room and sum(rivals) <= _MAX_CHECKED_RIVALS):
                candidate = distractors.keep_same_tag(plan.source, self.models.nlp)
                if distractors.choose(candidate, self.wishes.distractors):
                    shortlist.append(candidate)
                    used.update(selection.rations(plan))
        return sorted(shortlist, key=lambda candidate: candidate.site.span)

    def _with_all_gaps_open(self, plans: list[Plan]) -> list[Plan]:
        by_gap = self._scorer.together([(plan.site, plan.source.options) for plan in plans])
        keys = self._open_keys.union(*(plan.site.roots for plan in plans))
        redone = [replace(plan.source, in_passage=scores) for plan, scores in zip(plans, by_gap, strict=True)]
        return sorted(self._vetted(redone, keys), key=lambda plan: plan.site.span)

    def _ranked(self, candidates: list[Candidate], banned: frozenset[str] = frozenset()) -> list[Plan]:
        plans = []
        for candidate in candidates:
            if item := distractors.choose(candidate, self.wishes.distractors, banned):
                expected = forecast(item)
                plans.append(Plan(candidate, item, expected, worth(expected, self.wishes.mix)))
        return sorted(plans, key=_rank)


def _rank(plan: Plan) -> tuple[bool, float]:
    """Target words first, and then the best."""
    return not plan.site.target, -plan.worth


def _without_endless_tries(candidate: Candidate) -> Candidate:
    if len(candidate.verdicts) < _MAX_VERDICTS:
        return candidate
    return candidate.keep([place for place, word in enumerate(candidate.words) if word in candidate.verdicts])
