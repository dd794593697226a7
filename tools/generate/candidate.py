"""A possible gap, and the models' evidence about its possible distractors."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from clozebot.tools.cloze import Category
from clozebot.tools.generate.parsing import SIGHT_TOKENS
from clozebot.tools.generate.sites import Site
from clozebot.tools.mlm import Scores, Verdict


@dataclass(frozen=True, eq=False)
class Candidate:
    """In the score tables, each row is one model's ln P. Column 0 is the key, and the distractors follow."""

    site: Site
    words: list[str]
    lemmas: list[str]
    zipfs: Scores
    distances: Scores
    """How many tokens from the gap each word stands in the passage."""
    vectors: Scores
    likeness: Scores
    """How near each word is in meaning to the key, or to another word that the passage would welcome."""
    in_passage: Scores
    in_sentence: Scores
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """For the words tried so far, how the sentence with that word stands to the sentence with the key."""

    @property
    def options(self) -> list[str]:
        return [self.site.key, *self.words]

    @property
    def shown(self) -> NDArray[np.bool_]:
        """Whether each word stands within sight of the gap."""
        return self.distances <= SIGHT_TOKENS

    @property
    def margins(self) -> Scores:
        """For each model, how far the whole passage puts each word behind the key."""
        return self.in_passage[:, :1] - self.in_passage[:, 1:]

    @property
    def appeal(self) -> Scores:
        """How far the sentence alone puts each word ahead of the key."""
        scores: Scores = self.in_sentence.mean(0)
        return scores[1:] - scores[:1]

    def keep(self, chosen: list[int] | NDArray[np.intp]) -> Self:
        """The same gap with only the distractors at these places."""
        columns = [0, *(place + 1 for place in chosen)]
        return replace(
            self,
            words=[self.words[place] for place in chosen],
            lemmas=[self.lemmas[place] for place in chosen],
            distances=self.distances[chosen],
            zipfs=self.zipfs[chosen],
            vectors=self.vectors[chosen],
            likeness=self.likeness[chosen],
            in_passage=self.in_passage[:, columns],
            in_sentence=self.in_sentence[:, columns],
        )


class Forecast(NamedTuple):
    """What a blind reading of an item would find."""

    category: Category
    category_chance: float
    """If the item is sound."""
    long_chance: float
    risks: NDArray[np.float64]
    """For each distractor, the chance that it would have to be accepted too."""

    @property
    def risk(self) -> float:
        return float(1 - np.prod(1 - self.risks))

    @property
    def confidence(self) -> float:
        return self.category_chance * (1 - self.risk)


class Plan(NamedTuple):
    """A candidate cut down to the distractors that a student will see."""

    source: Candidate
    item: Candidate
    forecast: Forecast
    worth: float

    @property
    def site(self) -> Site:
        return self.item.site
