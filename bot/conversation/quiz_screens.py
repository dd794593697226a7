"""The screens of a quiz: question, feedback and summary."""

from collections.abc import Sequence

from clozebot.bot.classroom.quiz import Quiz, Stage
from clozebot.bot.conversation.passage_view import PAGE_CHARACTERS, PassageView, name_of
from clozebot.bot.conversation.screens import (
    MENU,
    Block,
    Button,
    Kind,
    Screen,
    block,
    button,
    cut,
    heading,
    note,
    page_buttons,
    size_of,
    strong,
)
from clozebot.tools.cloze import LETTERS, Category
from clozebot.tools.formats.plain_text import listed, plural

_LISTED_MISSES = 20
_GUESS_CHARACTERS = 20
_LEAST_ROOM = 1_000
PRACTICE = button("Practice", "practice")


def next_screen(quiz: Quiz, page: int | None = None) -> Screen:
    if quiz.stage is Stage.PAUSED:
        return paused()
    if quiz.current is not None:
        return question(quiz, quiz.current, page)
    return summary(quiz) if quiz.gives_feedback else handed_in(quiz)


def question(quiz: Quiz, gap: int, page: int | None) -> Screen:
    """With no `page`, a long passage is cut to the gap, its clues and what stands around them."""
    chosen = {} if quiz.gives_feedback else quiz.choices
    guesses = {n: cut(quiz.test.gaps[n].options[choice], _GUESS_CHARACTERS) for n, choice in chosen.items()}
    notice = _terms_of_taking(quiz)
    room = max(PAGE_CHARACTERS - size_of(notice) - sum(map(len, guesses.values())), _LEAST_ROOM)
    view = PassageView(quiz.test, quiz.hidden, gap, guesses=guesses)
    pages = view.excerpts.pages(room)
    if page is not None and page < len(pages):
        shown = [pages[page]]
        paging = [*page_buttons(page, len(pages), "page", quiz.id), button("Back to the gap", "next", quiz.id)]
    else:
        shown = view.excerpts.around(gap, room)
        paging = [button("Whole passage", "page", quiz.id, 0)] if len(pages) > 1 else []
    place = f"{'Retry' if quiz.is_retry else 'Question'} {len(quiz.choices) + 1} of {len(quiz.asked)}"
    options, letters = choices(quiz, gap, "answer", quiz.id, gap)
    return Screen([*notice, titled(quiz, place), *view.paragraphs(shown), options], [letters, paging])


def _terms_of_taking(quiz: Quiz) -> list[Block]:
    """Shown until the first answer, by whatever way they came: an old post still says that only they see it."""
    if quiz.choices or quiz.is_retry:
        return []
    seen = [] if quiz.is_private else [block("Your teachers will see your name, your answers and your score.")]
    rule = note("The first answer to each question counts, and there is no feedback yet.")
    return [*seen, rule] if quiz.stage is Stage.OPEN_TEST else seen


def titled(quiz: Quiz, place: str) -> Block:
    return heading(f"{quiz.test.title and name_of(quiz.test) + ' · '}{place}")


def choices(quiz: Quiz, gap: int, verb: str, *arguments: str | int) -> tuple[Block, list[Button]]:
    """The options in this student's order, and a button for each slot."""
    options = [quiz.test.gaps[gap].options[choice] for choice in quiz.order(gap)]
    lines = [part for slot, option in enumerate(options) for part in ("\n", strong(LETTERS[slot]), f"  {option}")]
    letters = [button(LETTERS[slot], verb, *arguments, slot) for slot in range(len(options))]
    return block(strong(f"Which word fits gap ({gap + 1})?"), *lines), letters


def verdict(quiz: Quiz, gap: int, pressed: int | None = None) -> list[Block]:
    """Whether the answer is right, the key, and the clue."""
    assert quiz.gives_feedback, "this would show a key that is held back"
    item, choice = quiz.test.gaps[gap], quiz.choices[gap]
    view = PassageView(quiz.test, quiz.hidden)
    chosen, key = quiz.option_in_words(gap, choice), quiz.option_in_words(gap, item.key_place)
    if quiz.is_right(gap):
        other = f" So is {key}." * (choice != item.key_place)
        blocks = [block(f"Right: {chosen}.{other}", kind=Kind.RIGHT)]
    else:
        blocks = [block(f"Wrong: you chose {chosen}. The answer is {key}.", kind=Kind.WRONG)]
    if pressed not in (None, choice):
        blocks.append(note("You had already answered this one, and the first answer counts."))
    if gap not in quiz.counted:
        blocks.append(note("Your teacher has voided this item, so it does not count."))
    blocks.append(view.sentence(gap))
    if item.category is Category.SHORT:
        blocks.append(block("The clue is in this sentence."))
    elif clues := view.clues(gap):
        blocks += [block("The clue:" if len(clues) == 1 else "The clues:"), *clues]
    return blocks


def feedback(quiz: Quiz, gap: int, pressed: int | None = None, onward: Sequence[Button] = ()) -> Screen:
    category = quiz.test.gaps[gap].category
    answered = len(quiz.choices.keys() & quiz.counted)
    tally = note(f"{f'{category.label} · ' if category else ''}{quiz.score} of {answered} right so far")
    objection = [button("Report this item", "object", quiz.id, gap)] if quiz.terms else []
    return Screen([*verdict(quiz, gap, pressed), tally], [[*onward, go_on(quiz, primary=not onward), *objection]])


def explanation(quiz: Quiz, gap: int) -> Screen:
    """The feedback again. Once the quiz is over it leads on to the next miss."""
    later = [miss for miss in quiz.misses if miss > gap and quiz.current is None]
    return feedback(quiz, gap, onward=[button("Next miss", "why", quiz.id, miss, primary=True) for miss in later[:1]])


def go_on(quiz: Quiz, *, primary: bool = True) -> Button:
    return button("See my score" if quiz.current is None else "Next question", "next", quiz.id, primary=primary)


def summary(quiz: Quiz) -> Screen:
    title = f"{'Retry of ' * quiz.is_retry}{name_of(quiz.test)}"
    blocks = [heading(f"{quiz.score} of {len(quiz.counted)} right · {title}")]
    buttons = [PRACTICE, button("My stats", "stats")]
    if quiz.misses:
        # Without the keys, or a retry would only test who can read this screen.
        lines = [f"\n({gap + 1}) {cut(quiz.test.gaps[gap].options[quiz.choices[gap]], 100)}" for gap in quiz.misses]
        more = f"\nand {len(lines) - _LISTED_MISSES} more" if len(lines) > _LISTED_MISSES else ""
        blocks.append(block(strong("Your wrong choices"), *lines[:_LISTED_MISSES], more))
        buttons.insert(0, button("Retry my misses", "retry", quiz.id, primary=True))
        buttons.append(button("Why were they wrong?", "why", quiz.id, quiz.misses[0]))
    elif not quiz.unanswered:
        blocks.append(block("No misses. Well done!"))
    if quiz.unanswered:
        blocks.append(block(f"The test closed with {plural(len(quiz.unanswered), 'question')} unanswered."))
    if void := [f"({gap + 1})" for gap in quiz.asked if gap not in quiz.counted]:
        blocks.append(note(f"Voided by your teacher, and not counted: {listed(void)}."))
    if quiz.misses and not quiz.is_retry:
        blocks.append(note("Each miss comes back for review, from a day after you made it."))
    return Screen(blocks, [buttons])


def handed_in(quiz: Quiz) -> Screen:
    words = f"All {plural(len(quiz.choices), 'answer')} are saved. " if len(quiz.choices) > 1 else "It is saved. "
    words += f"Your score and the answers are held until {quiz.terms.closing if quiz.terms else 'it closes'}."
    blocks = [heading(f"Handed in · {name_of(quiz.test)}"), block(f"{words} The test's Start button then shows them.")]
    return Screen(blocks, [[button("Check for my results", "next", quiz.id), MENU]])


def paused() -> Screen:
    words = "A test on this passage is open in your class, so this quiz and its results wait until that has closed."
    return Screen([block(words)], [[button("Tests", "tests"), MENU]])
