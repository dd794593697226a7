"""Which kind of gap a word would make, going by its place in the sentence."""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from clozebot.tools.generate.closed_sets import CLOSED_SETS, LONGEST_PHRASE
from clozebot.tools.generate.lexicon import FUNCTION_WORDS, POS_BY_TAG, is_blocked
from clozebot.tools.generate.parsing import SIGHT_TOKENS

VERB_FORM = "verb form"


def slots(token: Token) -> Iterator[tuple[str, Span]]:
    """Each kind's name, which is a closed set's or a Penn tag, with the words from `token` on that it would hide."""
    for length in range(LONGEST_PHRASE, 0, -1):
        words = token.doc[token.i : token.i + length]
        name = _closed_set(words) if words.end < len(token.doc) else None
        if name and words.text.lower() in CLOSED_SETS[name].keys:
            yield name, words
            return
    word = token.doc[token.i : token.i + 1]
    # A blocked key would stand out as the only such option.
    is_content = FUNCTION_WORDS.isdisjoint((token.lower_, token.lemma_)) and not is_blocked(token.lower_)
    if is_content and token.pos_ == POS_BY_TAG.get(token.tag_):
        yield token.tag_, word
        if _has_a_fixed_form(token):
            yield VERB_FORM, word


def opens_sentence(token: Token) -> bool:
    return all(before.is_punct or before.is_space for before in token.doc[token.sent.start : token.i])


def _closed_set(words: Span) -> str | None:
    token, text = words[0], words.text.lower()
    if name := _link(words):
        return name
    if text in CLOSED_SETS["anybody"].groups:
        return "anybody" if not any(child.dep_ != "det" for child in words.root.children) else None
    if len(words) > 1:
        return None
    if token.tag_ in ("PRP", "PRP$"):
        return "possessive" if token.tag_ == "PRP$" else _subject(token) if "subj" in token.dep_ else "object"
    if token.nbor().lower_ == "of" and text in CLOSED_SETS["share of"].groups:
        return "share of" if token.left_edge == token else None
    if token.dep_ in ("det", "amod") and token.head.i > token.i and token.head.left_edge == token:
        return _determiner(token)
    if token.tag_ in ("WP", "WP$", "WDT"):
        return "relative"
    if token.dep_ == "mark" or token.tag_ == "WRB":
        return "conjunction"
    return "preposition" if token.dep_ == "prep" else None


def _link(words: Span) -> str | None:
    """A conjunction inside a sentence has both its sides in view, so only links between sentences count."""
    token, text, after = words[0], words.text.lower(), words[-1].nbor()
    before = token.doc[max(token.i - 1, 0)]
    if text in CLOSED_SETS["link"].groups:
        if after.text == "," and (opens_sentence(token) or (before.text in ",;" and token.pos_ != "CCONJ")):
            return "link before a comma"
        is_statement = "?" not in words.sent.text and any("subj" in child.dep_ for child in words.sent.root.children)
        # As in "So many came" and "So did she".
        is_bound = after.pos_ == "AUX" or (words.root.head == after and after.pos_ != "VERB")
        if opens_sentence(token):
            return "link" if is_statement and not is_bound else None
    if opens_sentence(token) or words.root.dep_ not in ("advmod", "neg", "prep"):
        return None
    if text in CLOSED_SETS["closing link"].groups and after.text in ".!" and words.root.head.pos_ in ("VERB", "AUX"):
        return "closing link"
    if text in CLOSED_SETS["frequency"].groups and _is_in_verb_group(token, before):
        return "link before a verb" if text in CLOSED_SETS["link before a verb"].keys else "frequency"
    return None


def _determiner(token: Token) -> str | None:
    noun, number = token.head, {"NNS": "plural", "NN": "singular"}.get(token.head.tag_)
    if not number or token.lower_ not in ("the", "this", "that", "these", "those"):
        return number and f"before a {number}"
    # "The end of May" and "the best way" say themselves which one is meant.
    is_bare = noun.i == token.i + 1 and all(child.dep_ not in ("prep", "relcl", "acl") for child in noun.rights)
    earlier = token.doc[max(token.i - SIGHT_TOKENS, 0) : token.sent.start]
    points_back = token.lower_ != "the" or "subj" in noun.dep_ or any(word.lemma == noun.lemma for word in earlier)
    return f"known {number}" if is_bare and points_back else None


def _is_in_verb_group(adverb: Token, before: Token) -> bool:
    """As in *she also sang* and *she was never late*. After *do*, only *not* is grammatical."""
    if before.lemma_ == "do" or before.dep_ in ("neg", "advmod") or not adverb.nbor().is_alpha:
        return False
    return (before.pos_ == "AUX" and adverb.head.pos_ in ("VERB", "AUX")) or (
        adverb.head == adverb.nbor() and adverb.head.pos_ == "VERB" and adverb.lower_ != "not"
    )


def _subject(pronoun: Token) -> str | None:
    """Every option has to agree with the verb."""
    if pronoun.nbor().lower_ in ("all", "both", "each"):
        return "plural subject"
    verb = pronoun.head
    finite = next((child for child in verb.children if child.dep_ in ("aux", "auxpass")), verb)
    if finite.lower_ in ("was", "were"):
        return "subject of was" if finite.lower_ == "was" else "plural subject"
    return {"VBD": "subject", "MD": "subject", "VBZ": "singular subject", "VBP": "plural subject"}.get(finite.tag_)


def _has_a_fixed_form(verb: Token) -> bool:
    """After *to*, a modal, *have* or a preposition, only one form of a verb will do."""
    before = verb.doc[max(verb.i - 1, 0)]
    return {
        "VB": before.tag_ in ("TO", "MD"),
        "VBN": before.lemma_ == "have" and before.dep_ == "aux",
        "VBG": verb.dep_ == "pcomp" and before == verb.head,
    }.get(verb.tag_, False)
