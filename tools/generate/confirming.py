"""The checked pipeline: an LLM judges each item, and what fails is repaired or replaced from a spare supply."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from clozebot.tools.cloze import ClozeTest, Item, Passage
from clozebot.tools.formats.plain_text import plural
from clozebot.tools.generate.assembly import assemble
from clozebot.tools.generate.candidate import Plan
from clozebot.tools.generate.doubts import doubts_of
from clozebot.tools.generate.long_method import LongMethod
from clozebot.tools.generate.sites import Site
from clozebot.tools.judge.llm import DEFAULT_PROMPT, judge_with_llm
from clozebot.tools.llm import LLM, LLMError
from clozebot.tools.models import in_use

JUDGED_PER_GAP = 3
MAX_ROUNDS = 4
_SUPPLY_PER_GAP = 1.5


@dataclass
class Confirming:
    method: LongMethod
    passage: Passage
    count: int
    seed: int
    llm: LLM
    cache: Path | None
    _waiting: list[Plan] = field(default_factory=list)
    _passed: dict[Site, tuple[Plan, Item]] = field(default_factory=dict)
    """The sound items, Long or not, whose options are now fixed."""
    _judged: int = 0

    def run(self) -> ClozeTest:
        """An LLM that fails costs the check, and never the test."""
        with in_use:
            self._waiting = self.method.supply(math.ceil(_SUPPLY_PER_GAP * self.count), self.passage.title)
        budget = JUDGED_PER_GAP * self.count
        try:
            for _ in range(MAX_ROUNDS):
                if not self._judge_round(budget - self._judged):
                    break
            ending = f"It judged {plural(self._judged, 'item')}, of a budget of {budget} in {MAX_ROUNDS} rounds."
        except LLMError as error:
            ending = f"The check stopped early. {error}"
        plans, test = self._draft([*self._fixed(wanted=True), *self._fixed(wanted=False), *self._waiting])
        gaps = [self._with_verdict(plan, item) for plan, item in zip(plans, test.gaps, strict=True)]
        confirmed = sum(item.is_long and item.judgement is not None for item in gaps)
        note = f"{self.llm.model} (prompt {DEFAULT_PROMPT}) confirmed {confirmed} as Long inference. {ending}"
        return test.model_copy(update={"gaps": tuple(gaps), "note": f"{test.note or ''} {note}".lstrip()})

    def _judge_round(self, allowance: int) -> bool:
        """Fill the test up, and judge what is new in it. False once there is nothing left to try."""
        confirmed = self._fixed(wanted=True)
        if len(confirmed) >= self.count or not allowance:
            return False
        plans, test = self._draft([*confirmed, *self._waiting])
        new = [place for place, plan in enumerate(plans) if plan.site not in self._passed][:allowance]
        judge_with_llm(
            test,
            self.llm,
            only=new,
            seed=self.seed,
            cache=self.cache,
            progress=self.method.progress,
            on_verdict=lambda place, item: self._record(plans[place], item),
        )
        return bool(new)

    def _record(self, plan: Plan, item: Item) -> None:
        self._judged += 1
        place = next(n for n, other in enumerate(self._waiting) if other.site is plan.site)
        source = self._waiting.pop(place).source
        if item.also_right:
            rivals = {item.options[n] for n in item.also_right}
            others = [n for n, word in enumerate(source.words) if word not in rivals]
            self._waiting.insert(place, plan._replace(source=source.keep(others)))
        elif plan.site.target or not (item.category and item.category.is_unsolvable):
            self._passed[plan.site] = plan._replace(source=plan.item), item

    def _fixed(self, *, wanted: bool) -> list[Plan]:
        any_type = self.method.wishes.mix != "long"
        return [
            plan for plan, item in self._passed.values() if any([item.is_long, plan.site.target, any_type]) is wanted
        ]

    def _draft(self, plans: list[Plan]) -> tuple[list[Plan], ClozeTest]:
        method = self.method
        with in_use:  # and not while the LLM is awaited
            chosen = method.select(plans, self.count)
            return chosen, assemble(self.passage, method, chosen, requested=self.count, seed=self.seed)

    def _with_verdict(self, plan: Plan, item: Item) -> Item:
        if plan.site not in self._passed:
            return item
        _, judged = self._passed[plan.site]
        clues = {"clue": judged.clue, "second_clue": ""} if judged.clue else {}
        verdict = {"category": judged.category, "judgement": judged.judgement, "confidence": None}
        return item.model_copy(update={**verdict, "doubts": doubts_of(judged), **clues})
