"""Gaps whose options come from a short list: pronouns, connectives, quantifiers and grammar words."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property


class Family(StrEnum):
    """What a gap asks about."""

    CONTENT = "content"
    REFERENCE = "reference"
    CONNECTIVE = "connective"
    POLARITY = "polarity"
    GRAMMAR = "grammar"


@dataclass(frozen=True)
class ClosedSet:
    """Words that can take one place in a sentence. Each field lists groups: commas part words, and bars part groups."""

    family: Family
    meanings: str
    """The words of a group are alike, so an option is scored as its whole group: *nevertheless* is unlikely
    everywhere, yet right wherever *however* is. A word in brackets adds to the score, and is never an option."""
    near: str = ""
    """Meanings, each by its first word, that are too close to be key and distractor."""
    never_key: str = ""
    never_distractor: str = ""

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """For each option, the words of its meaning."""
        return {
            word: [member.strip("()") for member in group]
            for group in _groups(self.meanings)
            for word in group
            if not word.startswith("(")
        }

    @cached_property
    def keys(self) -> set[str]:
        return set(self.groups).difference(*_groups(self.never_key))

    @cached_property
    def distractors(self) -> list[str]:
        [barred] = _groups(self.never_distractor)
        return [word for word in self.groups if word not in barred]

    def meaning(self, word: str) -> str:
        return self.groups[word.lower()][0]

    def too_close(self, meaning: str) -> set[str]:
        return {meaning}.union(*(group for group in _groups(self.near) if meaning in group))


def _groups(listing: str) -> list[list[str]]:
    return [[word.strip() for word in group.split(",")] for group in listing.split("|")]


_LINKS = """
    however, but, yet, nevertheless, on the other hand, (nonetheless), (still) | instead, on the contrary, (rather) |
    so, therefore, thus, as a result, (consequently), (hence) | otherwise, or |
    also, and, besides, moreover, in addition, (furthermore), (plus) | similarly, likewise |
    for example, for instance, in fact, actually, indeed, (specifically) |
    then, later, soon, afterwards, after that, (next) | finally, eventually, at last, in the end, (lastly) |
    at first, first, firstly, (initially), (originally) | suddenly | meanwhile |
    luckily, fortunately, (thankfully), (happily) | unfortunately, sadly
"""
_NEAR_LINKS = """
    however, instead, meanwhile | however, unfortunately | however, luckily | however, also | instead, otherwise |
    also, similarly, for example, meanwhile | also, then, finally, so | then, meanwhile |
    then, finally, suddenly, so, luckily | then, finally, suddenly, so, unfortunately |
    for example, so | for example, at first | for example, instead | instead, so
"""
_ADVERBS = """
    also | therefore, thus | instead | still, nevertheless | only, just, merely | again | already | almost, nearly |
    finally, eventually | then, later, soon | first, initially, originally |
    never, not, rarely, seldom, (hardly) | always, usually, often, (sometimes)
"""
_NEAR_ADVERBS = """
    also, then, therefore, finally | also, always | also, again | also, still, already | still, always | never, still |
    still, instead | finally, then, again | therefore, instead | first, already | only, first | only, instead |
    only, never | never, almost
"""
_NEAR_PERSONS = "i, we | me, us | my, our | we, you | us, you | our, your | its, their"
_BEFORE_PLURALS = "the, these, those, (such) | many, most, some, several | all | no, few | other | both | more | fewer"
_NEAR_BEFORE_PLURALS = "many, all | many, more | other, more | the, both, all | no, fewer | many, the | many, other"
_BEFORE_SINGULARS = "the, this, that | another | no | every, each | one, (a) | neither | either"
_NEAR_BEFORE_SINGULARS = "no, neither | another, one | every, either | every, one"
_FREQUENCIES = "never, not, rarely, seldom, always, usually, often"
# No one word stands for these well enough to show that they are wrong.
_UNSCORED_LINKS = "for example, for instance, in fact, actually, indeed"

CLOSED_SETS = {
    "link before a comma": ClosedSet(
        Family.CONNECTIVE, _LINKS, _NEAR_LINKS, never_distractor=f"{_UNSCORED_LINKS}, but, and, or, yet"
    ),
    "link": ClosedSet(
        Family.CONNECTIVE,
        _LINKS,
        _NEAR_LINKS,
        never_distractor=f"{_UNSCORED_LINKS}, however, besides, moreover, on the other hand, on the contrary, firstly",
    ),
    "link before a verb": ClosedSet(Family.CONNECTIVE, _ADVERBS, _NEAR_ADVERBS, _FREQUENCIES, "not"),
    "closing link": ClosedSet(
        Family.CONNECTIVE,
        "too, as well, (also), (either) | again | instead | anyway, though | first | later | at last | alone",
        "too, again | instead, anyway | again, at last | again, later | too, anyway",
        never_distractor="too",  # "not ... too" is ungrammatical
    ),
    "frequency": ClosedSet(Family.POLARITY, _ADVERBS, _NEAR_ADVERBS, never_distractor="not"),
    # "You" often points at nobody in particular, so it is never a key.
    "subject": ClosedSet(Family.REFERENCE, "he | she | they | it | we | i | you", _NEAR_PERSONS, "you"),
    # "It was the postman" needs no thing to refer to.
    "subject of was": ClosedSet(Family.REFERENCE, "he | she | it | i | nobody", never_key="it, nobody"),
    "singular subject": ClosedSet(Family.REFERENCE, "he | she | it | nobody | everyone", never_key="nobody, everyone"),
    "plural subject": ClosedSet(Family.REFERENCE, "they | we | you | few | others", _NEAR_PERSONS, "you, few, others"),
    "object": ClosedSet(Family.REFERENCE, "him | her | them | it | us | me | you", _NEAR_PERSONS, "you"),
    "possessive": ClosedSet(Family.REFERENCE, "his | her | their | its | our | my | your", _NEAR_PERSONS, "your"),
    "before a plural": ClosedSet(Family.POLARITY, _BEFORE_PLURALS, _NEAR_BEFORE_PLURALS, "the, these, those"),
    "before a singular": ClosedSet(Family.POLARITY, _BEFORE_SINGULARS, _NEAR_BEFORE_SINGULARS, "the, this, that"),
    # The same ones as before, or others?
    "known plural": ClosedSet(Family.REFERENCE, _BEFORE_PLURALS, _NEAR_BEFORE_PLURALS),
    "known singular": ClosedSet(Family.REFERENCE, _BEFORE_SINGULARS, _NEAR_BEFORE_SINGULARS),
    "share of": ClosedSet(
        Family.POLARITY,
        "all | none, neither | some, many, most, several | both | few | half",
        "all, both | all, some | some, half | none, few | some, few",
    ),
    "anybody": ClosedSet(
        Family.POLARITY,
        "nobody, no one | everybody, everyone | somebody, someone | nothing | everything | something",
        "nobody, nothing | somebody, something | everybody, everything",
    ),
    "preposition": ClosedSet(
        Family.GRAMMAR,
        "in, (inside), (within) | on, (upon) | at | for | to, (towards) | with | of | from | about | by | into | as",
        "in, into | to, into | of, about | in, at",
    ),
    "relative": ClosedSet(
        Family.GRAMMAR, "who, (that) | which, (that) | whose | what | where | when | whom", "who, whom | which, where"
    ),
    "conjunction": ClosedSet(
        Family.GRAMMAR,
        "because, since, (as) | although, though, (while) | if | unless | when, (as) | before | after | until",
        "if, when | when, after | before, until | because, when | because, if | because, after | unless, until",
    ),
}
LONGEST_PHRASE = max(len(word.split()) for closed in CLOSED_SETS.values() for word in closed.groups)
