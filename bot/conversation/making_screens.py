"""The screens on the way from a passage to a test."""

import math

from clozebot.bot.classroom.recipes import Recipe
from clozebot.bot.conversation.jobs import Status
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.screens import (
    Field,
    FieldKind,
    Form,
    Screen,
    asking_for,
    block,
    button,
    cut,
    heading,
    note,
)
from clozebot.bot.store.orders import Order
from clozebot.tools.formats.limits import MAX_GAPS, MIN_WORDS
from clozebot.tools.formats.plain_text import plural

_REMARK_CHARACTERS = 800
_EXCERPT_CHARACTERS = 2_000
_PASSAGE_FIELDS = (
    Field("passage", "Paste an English passage", FieldKind.PARAGRAPHS),
    Field("file", "Or give a file (.txt, .md, .docx, .pdf)", FieldKind.FILE),
)
_GIVE_A_PASSAGE = f"Give me an English passage of at least {MIN_WORDS} words."


def passage_form(recipe: Recipe) -> Screen:
    count, *others = _recipe_fields(recipe)
    # A terminal asks only for the number of gaps, and not even for that once the command has given target words.
    extras = [count._replace(is_extra=bool(recipe.words)), *(field._replace(is_extra=True) for field in others)]
    typed = " ".join(filter(None, [count.value, recipe.style]))
    reopen = button("", "make", *filter(None, [typed])).action
    return asking_for(Form("Make a test", "make", [*_PASSAGE_FIELDS, *extras]), _GIVE_A_PASSAGE, reopen=reopen)


def recipe_form(order: Order) -> Screen:
    form = Form("Make a test", f"recipe:{order.id}", _recipe_fields(order.recipe))
    return asking_for(form, f"Choose the words, level and options for “{name_of(order.passage)}”.")


def _recipe_fields(recipe: Recipe) -> list[Field]:
    return [
        Field("count", "Gaps (empty for one per 40 words)", FieldKind.LINE, str(recipe.gaps or "")),
        Field("words", "Words to test, if any (afford, give up)", FieldKind.LINE, ", ".join(recipe.words)),
        Field("style", "Level, options, mix (B1, 3 options, exam)", FieldKind.LINE, recipe.style),
    ]


def assessment_form() -> Screen:
    return asking_for(Form("Assess a passage", "assess", _PASSAGE_FIELDS), _GIVE_A_PASSAGE)


def offer(order: Order, remark: str = "Shall I make a test from it?") -> Screen:
    if gaps := order.gaps:
        counts = dict.fromkeys(min(math.ceil(gaps * factor), MAX_GAPS) for factor in (1, 0.6, 1.5))
        makes = [button(f"Make {plural(n, 'gap')}", "generate", order.id, n, primary=n == gaps) for n in counts]
    else:
        makes = [button("Make it with my words", "generate", order.id, 0, primary=True)]
    size = plural(len(order.passage.text.split()), "word")
    return Screen(
        [heading(name_of(order.passage)), block(f"{size}. {cut(remark, _REMARK_CHARACTERS)}")],
        [makes, [button("Words and level", "recipe", order.id), button("Does it suit?", "assess", order.id)]],
    )


def assessment(order: Order, verdict: str, excerpt: Order | None) -> Screen:
    blocks = [heading(name_of(order.passage)), block(verdict)]
    buttons = [button("Make a test from all of it", "generate", order.id, 0, primary=not excerpt)]
    if excerpt:
        blocks += [note("The best excerpt:"), block(cut(excerpt.passage.text, _EXCERPT_CHARACTERS))]
        buttons.insert(0, button("Make a test from the excerpt", "generate", excerpt.id, 0, primary=True))
    return Screen(blocks, [buttons])


def progress(order: Order, status: Status) -> Screen:
    blocks = [heading(f"Making a test: {name_of(order.passage)}"), block(status.words)]
    return Screen(blocks, [[button("Cancel", "cancel", order.id)]], is_progress=True)
