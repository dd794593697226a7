"""What is known about words out of context: which may be distractors, and how they relate."""

import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import lemminflect
import wordfreq
from cefrpy import CEFRAnalyzer

_DATA = files("clozebot.tools.generate") / "data"

POS_BY_TAG = {
    **dict.fromkeys(("NN", "NNS"), "NOUN"),
    **dict.fromkeys(("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"), "VERB"),
    **dict.fromkeys(("JJ", "JJR", "JJS"), "ADJ"),
    **dict.fromkeys(("RB", "RBR"), "ADV"),
}
_PERSONS = [
    frozenset(forms.split())
    for forms in ("he him his", "she her hers", "they them their", "we us our", "i me my", "you your", "it its")
]
# The kinds that may be a gap at the start of a sentence.
_SENTENCE_OPENERS = ("RB", "NN", "NNS", "JJ", "VB", "VBG")
# Zipf 3.6, summed over a word's inflections. blocked-words.txt covers every word down to Zipf 3.45.
_MIN_LEMMA_FREQUENCY = 10 ** (3.6 - 9)
# These change a sentence's grammar, not its story.
FUNCTION_WORDS = frozenset(
    "be have do get not no so too very as there here just even else ever such own much well quite rather how when "
    "where why about any all some each both either neither one thing can may will must".split()
)
_MAX_RELIABLE_LEVEL = 5.5
_ZIPF_OF_A2, _LEVELS_PER_ZIPF = 4.7, 2.5
_SURELY_A_WORD = 3.5  # Zipf
_AFFIXES = frozenset("un dis ful fully less ly ness ment er ish ous al ity ship hood".split())
_LEVELS = CEFRAnalyzer()
_VOWEL_SOUND = re.compile(r"(?!eu|ewe|onc?e\b|uni(?![dmn])|unanim|u[bkrst][aeiou])[aeiou]|hour|honest|hono|heir")


class Kind(NamedTuple):
    """What all the options of one gap have in common: a Penn tag or a closed set, and their case."""

    name: str
    is_capitalised: bool


class Relations(NamedTuple):
    """A lemma's WordNet neighbours."""

    synonyms: frozenset[str] = frozenset()
    """Words that share its commonest sense."""
    near: frozenset[str] = frozenset()
    """Words that share another sense, or are broader, narrower or similar."""
    antonyms: frozenset[str] = frozenset()
    family: frozenset[str] = frozenset()
    """Derived words, in any part of speech."""


@cache
def _relation_rows() -> dict[tuple[str, str], list[str]]:
    lines = gzip.decompress((_DATA / "word-relations.tsv.gz").read_bytes()).decode().split("\n")
    return {(lemma, pos): columns for lemma, pos, *columns in (line.split("\t") for line in lines)}


@cache
def _blocked_words() -> frozenset[str]:
    lines = (_DATA / "blocked-words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@lru_cache(20_000)
def relations(lemma: str, pos: str) -> Relations:
    if pos == "PRON":
        return Relations(family=next((forms for forms in _PERSONS if lemma in forms), frozenset()))
    return Relations(*(frozenset(column.split()) for column in _relation_rows().get((lemma, pos), ())))


@lru_cache(20_000)
def lemmas(word: str) -> frozenset[str]:
    """The word itself, and every lemma that it may be a form of."""
    return frozenset({word}.union(*lemminflect.getAllLemmas(word).values()))


def is_blocked(word: str) -> bool:
    """Whether a word is unfit for a classroom's options, in any of its senses."""
    return not _blocked_words().isdisjoint(lemmas(word))


def level(words: str) -> float:
    """The CEFR level of the hardest of the words, from 1 (A1) to 6 (C2)."""
    return max(map(_level_of_one, words.split()))


@lru_cache(20_000)
def _level_of_one(word: str) -> float:
    """That of its easiest lemma. The list has no real level for *hello* or *website*, so there frequency decides."""
    listed = min(map(_listed_level, lemmas(word)))
    by_frequency = 2 + _LEVELS_PER_ZIPF * (_ZIPF_OF_A2 - wordfreq.zipf_frequency(word, "en"))
    return listed if listed <= _MAX_RELIABLE_LEVEL else min(listed, max(by_frequency, 1))


@lru_cache(20_000)
def _listed_level(lemma: str) -> float:
    return float(_LEVELS.get_average_word_level_float(lemma) or 6)


def is_in_dictionary(word: str) -> bool:
    return any(map(_LEVELS.is_word_in_database, lemmas(word)))


def is_known(words: str) -> bool:
    """Whether they are all real words. Common misspellings have a frequency too, but no entry in a dictionary."""
    return all(
        wordfreq.zipf_frequency(word, "en") >= _SURELY_A_WORD or is_in_dictionary(word)
        for word in re.findall(r"[a-z]+", words.lower())
    )


def is_built_on(word: str, part: str) -> bool:
    """*sunlight* and *lighter* are built on *light*, but *flight* is not."""
    rest = word.removeprefix(part) if word.startswith(part) else word.removesuffix(part)
    if rest == word or len(part) < 3:
        return False
    return rest in _AFFIXES or (len(rest) >= 3 and len(part) >= 4 and wordfreq.zipf_frequency(rest, "en") >= 4)


def article_for(word: str) -> str:
    """*a* or *an*, by sound."""
    return "an" if _VOWEL_SOUND.match(word) else "a"


def may_follow(before: str, word: str) -> bool:
    """False only where `before` is *a* or *an*, and the word needs the other."""
    return before not in ("a", "an") or article_for(word) == before


def antonyms(lemma: str, pos: str) -> frozenset[str]:
    return relations(lemma, pos).antonyms


def close_words(lemma: str, pos: str) -> frozenset[str]:
    """The lemmas that might be taken for this one."""
    found = relations(lemma, pos)
    return (found.synonyms | found.near | found.family | {lemma}) - found.antonyms


def distractor_words(usable: Callable[[str], bool]) -> dict[Kind, dict[str, str]]:
    """For each kind of content gap, the common and harmless forms that are `usable`, each with its lemma."""
    forms = _content_words()
    by_kind = {Kind(name, False): words for name, words in forms.items()}
    for name in _SENTENCE_OPENERS:
        by_kind[Kind(name, True)] = {word.capitalize(): lemma for word, lemma in forms[name].items()}
    return {kind: {w: lemma for w, lemma in words.items() if usable(w)} for kind, words in by_kind.items()}


def _content_words() -> dict[str, dict[str, str]]:
    frequencies = wordfreq.get_frequency_dict("en", "small")
    lemma_frequency: Counter[str] = Counter()
    for word, frequency in frequencies.items():
        if word.isascii() and word.isalpha():
            lemma_frequency.update(dict.fromkeys(lemmas(word), frequency))

    words: dict[str, dict[str, str]] = defaultdict(dict)
    for lemma, pos in _relation_rows():
        if lemma_frequency[lemma] < _MIN_LEMMA_FREQUENCY or lemma in FUNCTION_WORDS:
            continue
        forms = lemminflect.getAllInflections(lemma, upos=pos)
        if "VBD" in forms:
            forms.setdefault("VBN", forms["VBD"])  # listed only where the two differ
        for tag, (form, *_) in forms.items():
            is_bare_plural = tag == "NNS" and form == lemma
            fit = tag in POS_BY_TAG and form in frequencies and form not in FUNCTION_WORDS and not is_bare_plural
            if fit and not is_blocked(form):
                words[tag][form] = lemma
    return words
