"""Finding a teacher's target words in a passage, in whatever form they take there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy.tokens import Token

from clozebot.tools.generate.lexicon import lemmas
from clozebot.tools.generate.parsing import ParsedPassage
from clozebot.tools.generate.sites import Site
from clozebot.tools.generate.slots import VERB_FORM

# As in "gave the old habit up".
_MAX_WORDS_BEFORE_PARTICLE = 4


def occurrences(target: str, passage: ParsedPassage) -> Iterator[list[Token]]:
    """The words of each place where it stands. A word list's *to afford* is *afford*."""
    doc = passage.doc
    parts = target.removeprefix("to ").replace("-", " - ").split()
    for first in doc:
        if not _is_form_of(first, parts[0]):
            continue
        following = list(doc[first.i + 1 : first.i + len(parts)])
        if len(following) == len(parts) - 1 and all(map(_is_form_of, following, parts[1:], strict=True)):
            yield [first, *following]
        elif len(parts) == 2:
            near = (word for word in first.rights if word.i <= first.i + 1 + _MAX_WORDS_BEFORE_PARTICLE)
            yield from ([first, word] for word in near if word.lower_ == parts[1] and word.dep_ in ("prt", "advmod"))


def target_sites(target: str, sites: Sequence[Site], passage: ParsedPassage) -> list[Site]:
    """A site for each place where it can be blanked. In a phrase, the options differ in its main word."""
    by_place = {site.token.i: site for site in sites if site.kind.name != VERB_FORM}
    found = []
    for words in occurrences(target, passage):
        inside = [by_place[word.i] for word in words if word.i in by_place]
        if not inside:
            continue
        site = max(inside, key=lambda site: (len(site.words), site.is_content, site.token.head not in words))
        is_phrasal = site.pos == "VERB" and len(words) == 2 and words[1].i == site.words.end
        found.append(replace(site, target=target, particle=words[1] if is_phrasal else None))
    return found


def missing_words_note(targets: Sequence[str], made: set[str], passage: ParsedPassage) -> str:
    absent = [word for word in targets if not any(occurrences(word, passage))]
    unusable = [word for word in targets if word not in made and word not in absent]
    notes = {"Not in the passage": absent, "No gap could be made for": unusable}
    return " ".join(f"{reason}: {', '.join(words)}." for reason, words in notes.items() if words)


def _is_form_of(token: Token, word: str) -> bool:
    return word in (token.lower_, token.lemma_.lower()) or (token.pos_ == "VERB" and word in lemmas(token.lower_))
