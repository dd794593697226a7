"""Students press any button that they were ever shown, in any order, while the teacher regrades and closes the test.

The model knows only the words on the screens, so it shares no slot or choice number with the code.
"""

import asyncio
import csv
import random
import re
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run

from clozebot.bot.classroom.quiz import shuffled_orders
from clozebot.bot.conversation import quizzing
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.screens import Kind
from clozebot.bot.store import open_store
from clozebot.tools import ClozeTest, Item
from samples import StandInGenerator
from talking import User

WORDS = ["apple", "brick", "cloud", "drum", "eagle"]
NAMES = st.sampled_from(["ana", "ben"])
PLACES = st.integers(0, 19)


class Shown(NamedTuple):
    """An answer button, and the word that stood beside its letter."""

    action: str
    gap: int
    word: str


@st.composite
def items(draw):
    options = draw(st.permutations(WORDS))[: draw(st.integers(3, 5))]
    answer, other = draw(st.permutations(range(len(options))))[:2]
    return Item(options=options, answer=answer, also_right=[other] * draw(st.booleans()))


def one_of(things, place):
    return things[place % len(things)]


class Classroom(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.resources = AsyncExitStack()
        self.runner = asyncio.Runner()
        self.wait = self.runner.run

    def teardown(self):
        self.wait(self.resources.aclose())
        self.runner.close()

    @initialize(gaps=st.lists(items(), min_size=2, max_size=4), is_test=st.booleans())
    def post(self, gaps, is_test):
        folder = self.resources.enter_context(tempfile.TemporaryDirectory())
        self.store = self.wait(self.resources.enter_async_context(open_store(Path(folder) / "class.sqlite3")))
        conversation = Conversation(self.store, StandInGenerator().toolbox)
        self.test = ClozeTest(id="quiz", text=" ".join(["She saw the ___ there."] * len(gaps)), gaps=gaps)
        self.teacher = User(conversation, "tess", is_admin=True)
        self.wait(self.store.tests.add("quiz", self.teacher.member, self.test))
        self.wait(self.teacher.force(f"post:quiz:{'t' if is_test else 'p'}0"))
        self.is_held, self.is_closed, self.void = is_test, False, set()
        self.right = [{item.options[place] for place in (item.answer, *item.also_right)} for item in gaps]
        self.students = {name: User(conversation, name) for name in ("ana", "ben")}
        self.shown = {name: [] for name in self.students}
        self.answers = {name: {} for name in self.students}
        for name in self.students:
            self.press_start(name)

    def send(self, name, *actions):
        """Press these all at once, remember the answer buttons that come back, and return the screens."""

        async def together():
            await asyncio.gather(*map(student.force, actions))

        student = self.students[name]
        self.wait(together())
        screens = student.screens[-len(actions) :]
        for screen in screens:
            assert "went wrong" not in screen.text
            assert not (self.is_held and {Kind.RIGHT, Kind.WRONG} & {block.kind for block in screen.blocks})
            if asked := re.search(r"Which word fits gap \((\d)\)", screen.text):
                words = dict(re.findall(r"^([A-E])  (\w+)$", screen.text, re.MULTILINE))
                buttons = [
                    Shown(b.action, int(asked[1]) - 1, words[b.label]) for b in screen.buttons if b.label in words
                ]
                self.shown[name] += [button for button in buttons if button not in self.shown[name]]
        return screens

    def score(self, name):
        return sum(word in self.right[gap] and gap not in self.void for gap, word in self.answers[name].items())

    def check_feedback(self, name, gap, screen):
        if gap in self.answers[name] and not self.is_held:
            word = self.answers[name][gap]
            verdict = "Right:" if word in self.right[gap] else "Wrong: you chose"
            assert re.match(rf"{verdict} [A-E], {word}\.", screen.text)
            assert f"{self.score(name)} of {len(self.answers[name].keys() - self.void)} right so far" in screen.text

    def stored_answers(self, name):
        quiz = self.wait(self.store.quizzes.first_attempt(self.students[name].member, "quiz"))
        return {gap: self.test.gaps[gap].options[choice] for gap, choice in quiz.choices.items()}

    @rule(name=NAMES)
    def press_start(self, name):
        (screen,) = self.send(name, self.teacher.posts[0].buttons[0].action)
        if not self.is_held and (self.is_closed or len(self.answers[name]) == len(self.right)):
            assert screen.text.startswith(f"{self.score(name)} of {len(self.right) - len(self.void)} right")

    @rule(name=NAMES, place=PLACES, times=st.integers(1, 3))
    def press_any_answer_ever_shown(self, name, place, times):
        button = one_of(self.shown[name][::-1], place)
        if not self.is_closed:
            self.answers[name].setdefault(button.gap, button.word)
        for screen in self.send(name, *[button.action] * times):
            self.check_feedback(name, button.gap, screen)

    @rule(name=NAMES, places=st.lists(PLACES, min_size=1, max_size=3))
    def go_on_and_press_some_answers_at_once(self, name, places):
        self.press_start(name)
        gap = self.shown[name][-1].gap
        buttons = [one_of([button for button in self.shown[name] if button.gap == gap], place) for place in places]
        screens = self.send(name, *(button.action for button in buttons))
        if not self.is_closed and gap not in self.answers[name]:
            self.answers[name][gap] = self.stored_answers(name)[gap]  # any of them may come first
            assert self.answers[name][gap] in {button.word for button in buttons}
        for screen in screens:
            self.check_feedback(name, gap, screen)

    @rule(place=PLACES)
    def press_a_classmates_button(self, place):
        (screen,) = self.send("ben", one_of(self.shown["ana"], place).action)
        assert screen.is_refusal

    @rule(gap=PLACES, place=PLACES, holds=st.booleans())
    def accept_another_option(self, gap, place, holds):
        gap %= len(self.right)
        item = self.test.gaps[gap]
        choice = one_of([n for n in item.distractor_places if n not in item.also_right], place)
        self.wait(self.teacher.force(f"accept:quiz:{gap}:{choice}:{holds:d}"))
        (self.right[gap].add if holds else self.right[gap].discard)(item.options[choice])

    @rule(holds=st.booleans())
    def void_the_first_item(self, holds):
        self.wait(self.teacher.force(f"void:quiz:0:{holds:d}"))
        self.void = {0} if holds else set()

    @precondition(lambda self: self.is_held and any(self.answers.values()))
    @rule()
    def close(self):
        self.wait(self.teacher.force("close:quiz:yes"))
        self.is_held, self.is_closed = False, True

    @invariant()
    def only_the_first_answer_to_each_gap_is_kept(self):
        assert {name: self.stored_answers(name) for name in self.students} == self.answers

    @rule()
    def read_the_teachers_sheet(self):
        self.wait(self.teacher.force("csv:quiz"))
        rows = csv.DictReader(self.teacher.screens[-1].files[0].content.decode("utf-8-sig").splitlines())
        scores = {row["Student"]: int(row["Score"] or 0) for row in rows}
        assert scores == {name: self.score(name) for name in self.students}


def test_one_answer_counts_for_each_gap_and_is_marked_by_its_word(monkeypatch):
    # Hypothesis seeds `random`, so a failure comes back with the same orders.
    monkeypatch.setattr(quizzing, "shuffled_orders", lambda test: shuffled_orders(test, str(random.random())))
    run(Classroom, settings=settings(max_examples=settings().max_examples // 4, stateful_step_count=25))
