"""Types a test out as teachers do, in many styles."""

import textwrap
from dataclasses import dataclass

from clozebot.tools.cloze import GAP, LETTERS

GAPPED = [
    "The ferry left at dawn, and Mina ___ the harbour grow small.",
    "___ of the passengers had ever seen the island.",
    "Her uncle, Mr. J. B. Okoro, kept the tickets in his ___.",
    '"Are you ___?" he asked.',
    "Well... nobody could ___ what the captain meant.",
    "The lighthouse (1897) was ___ than she had hoped.",
    "They had 3 ___ and a flask of tea - nothing else.",
    "By noon the wind was ___, so they went below.",
    "She knew the answer: it was the ___ that had frightened the gulls.",
]
PLAIN = ["A gull followed them.", "The crossing took 4 hours.", "Plan A. was to walk.", "It was a long, grey morning."]
OPTIONS = [
    *("a", "an", "the", "I", "and", "or", "watched", "None", "coat", "isn't", "well-known", "12", "key", "answer"),
    *("a few", "look after", "has been seen", "in front of", "A lot", "at 5 p.m.", "New York", "vitamin A", "café"),
]
GAP_STYLES = [
    *("___", "__________", "({n})", "( )", ".....", "………", "__{n}__", "({n}) ____", "{n}.____", "[{n}]", "-------"),
    *("____ ({n})", "（{n}）＿＿＿", "({n}) ........", "___({n})___"),
]
LABEL_STYLES = ["{A}. ", "{A}) ", "({a}) ", "{a}) ", "({A}) ", "{a}. ", "{A}.", "{A}．", "（{A}）", "[{A}] "]
NUMBER_STYLES = ["{n}. ", "{n}) ", "({n}) ", "( ) {n}. ", "{n}.", "Question {n}: ", ""]
KEY_STYLES = ["none", "after", "after with word", "section", "lines", "ranges", "words", "star", "tick", "letters"]
RARER_KEY_STYLES = [
    *("after as a word", "star behind", "correct", "small letters", "words in a line", "unnumbered words"),
    *("letters and words", "no heading", "glued letters"),
]
HEADS = [
    "",
    "The Ferry\n\n",
    "Name: ________  Class: ______  Date: ___/___/___\n\n",
    "The Ferry\nName __________\nRead the text and choose the best answer (A, B, C or D) for each gap.\n\n",
]


@dataclass
class Style:
    gap: str
    label: str
    between: str
    number: str
    key: str
    layout: str
    head: str
    width: int
    first: int

    @classmethod
    def pick(cls, rng, layouts, keys=KEY_STYLES):
        style = cls(
            gap=rng.choice(GAP_STYLES),
            label=rng.choice(LABEL_STYLES),
            between=rng.choice([" ", "   ", "\t", "\n"]),
            number=rng.choice(NUMBER_STYLES),
            key=rng.choice(keys),
            layout=rng.choice(layouts),
            head=rng.choice(HEADS),
            width=rng.choice([0, 0, 0, 60, 78, -1]),  # -1 is a chat's one-line box
            first=rng.choice([1, 1, 21, 101]),
        )
        if style.layout == "questions" and "{n}" in style.gap:
            style.gap = "____"
        if style.layout == "inline":
            style.between, style.number = " ", ""
            style.key = "section" if style.key.startswith("after") else style.key
        if style.width < 0:  # nothing else shows where a title or an unnumbered question starts
            style.head = style.head.removeprefix("The Ferry\n")
            style.layout = "after" if style.layout == "paragraphs" else style.layout
            style.number = style.number or ("" if style.layout == "inline" else "{n}. ")
        if not style.number and "{n}" not in style.gap:
            style.first = 1
        return style


def type_options(item, style):
    options = []
    for place, option in enumerate(item.options):
        label = style.label.format(A=LETTERS[place], a=LETTERS[place].lower())
        marks = {"star": "*{}", "tick": "{} ✓", "star behind": "{}*", "correct": "{} (correct)"}
        options.append((marks.get(style.key, "{}") if place == item.answer else "{}").format(label + option))
    letter = LETTERS[item.answer]
    named = {"after": letter, "after with word": f"{letter}. {item.key}", "after as a word": item.key}
    answer = f"\nAnswer: {named[style.key]}" if style.key in named else ""
    return style.between.join(options) + answer


def type_key(items, style):
    letters = [LETTERS[item.answer] for item in items]
    numbers = range(style.first, style.first + len(items))
    fives = [(numbers[n : n + 5], "".join(letters[n : n + 5])) for n in range(0, len(items), 5)]

    def each(entry, between=" "):
        answers = zip(numbers, letters, items, strict=True)
        return between.join(entry.format(n=n, A=letter, a=letter.lower(), word=i.key) for n, letter, i in answers)

    return {
        "section": "Answers: " + each("{n}. {A}"),
        "lines": "ANSWER KEY\n" + each("{n}) {A}", "\n"),
        "ranges": "Key: " + " ".join(f"{ns[0]}-{ns[-1]} {run}" if ns[1:] else f"{ns[0]}. {run}" for ns, run in fives),
        "words": "Answers\n" + each("{n}. {word}", "\n"),
        "letters": "Answers: " + each("{A}", ", "),
        "small letters": "Key: " + each("{n}-{a}", ", "),
        "words in a line": "Answers: " + each("{n}. {word}"),
        "unnumbered words": "Answers: " + each("{word}", ", "),
        "letters and words": "Answer key\n" + each("{n}. {A}. {word}", "\n"),
        "no heading": each("{n}. {A}"),
        "glued letters": "Answers: " + each("{n}{A}"),
    }.get(style.key, "")


def type_out(tests, style):
    """A passage, or a list of questions, as a teacher with that style would type it."""
    items = [item for test in tests for item in test.gaps]
    waiting = list(enumerate(items, style.first))
    blocks, rows = [], []
    for paragraph in (paragraph for test in tests for paragraph in test.text.split("\n\n")):
        text, *rest = paragraph.split(GAP)
        for after in rest:
            n, item = waiting.pop(0)
            number, options = style.number.format(n=n), type_options(item, style)
            text += (
                style.gap.format(n=n)
                + (
                    f" [{options}]"
                    if style.layout == "inline" and style.label[-2] == ")"
                    else f" ({options})"
                    if style.layout == "inline"
                    else ""
                )
                + after
            )
            if style.layout == "questions":
                text = f"{number}{text}\n{options}"
            elif style.layout != "inline":
                rows.append(number + options)
        blocks.append(text)
        if style.layout == "paragraphs":
            blocks.append("\n".join(rows))
            rows = []
    typed = style.head + "\n\n".join(filter(None, [*blocks, "\n".join(rows), type_key(items, style)]))
    if style.width < 0:
        return " ".join(typed.split())
    wrap = textwrap.TextWrapper(style.width or 10_000, break_on_hyphens=False, expand_tabs=False).fill
    return "\n".join(wrap(line) if style.width else line for line in typed.split("\n"))


def meaning(tests, style=None):
    has_key = style is None or style.key != "none"
    return [
        (" ".join(test.text.split()), [(item.options, item.answer if has_key else None) for item in test.gaps])
        for test in tests
    ]
