"""A test as text for people."""

from collections.abc import Sequence

from clozebot.tools.cloze import GAP, LETTERS, ClozeTest, Item

_MAX_LISTED = 15


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(labels: Sequence[str]) -> str:
    return ", ".join(labels[:_MAX_LISTED]) + " and more" * (len(labels) > _MAX_LISTED)


def describe(test: ClozeTest) -> str:
    """How many gaps there are, how many are Long, and whether that is fewer than were asked for."""
    count = len(test.gaps)
    if not count:
        none_found = "No sound gap was found in this passage. Try a longer one, whose sentences depend on one another."
        return f"No gap was made. {test.note}" if test.note else none_found
    if not any(item.category for item in test.gaps):
        return f"{plural(count, 'gap')}, unchecked: some may have a second right answer. `clozebot judge` checks them."
    verb = "is" if test.long_count == 1 else "are"
    words = f"{plural(count, 'gap')}, of which {test.long_count} {verb} Long inference."
    if doubted := [f"({number})" for number, item in enumerate(test.gaps, test.first_number) if item.doubts]:
        words += f" Look again at {listed(doubted)}."
    words += f" {test.note}" if test.note else ""
    if test.requested and count < test.requested:
        return f"Only {count} of the {test.requested} gaps asked for could be made sound. {words}"
    return words


def as_text(test: ClozeTest) -> str:
    """The passage and its options, and then the key."""
    first, *rest = test.text.split(GAP)
    passage = first + "".join(f"({number}) _____{after}" for number, after in enumerate(rest, test.first_number))
    options, key = [], []
    for number, item in enumerate(test.gaps, test.first_number):
        options.append(f"({number}) " + "   ".join(f"{LETTERS[n]}. {word}" for n, word in enumerate(item.options)))
        key.append(f"({number}) {LETTERS[item.key_place]}. {item.key}{_kind(item)}")
        key += [f"    ! {doubt}" for doubt in item.doubts]
        key += [f"    Clue: {clue}" for clue in item.clues]
    sections = [test.title, passage, "\n".join(options), "\n".join(["Answer key", *key]) if key else ""]
    return "\n\n".join(filter(None, sections))


def _kind(item: Item) -> str:
    sureness = "" if item.confidence is None else f", {item.confidence:.0%} sure"
    return f"  [{item.category.label}{sureness}]" if item.category else ""
