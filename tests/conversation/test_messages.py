import pytest

from clozebot.bot.conversation.messages import split_message
from samples import PASSAGE, TYPED
from talking import User


@pytest.mark.parametrize(
    "request_",
    [
        "give me eight Long-inference items from this, B1, and post them for Friday at 6:30",
        "Can you make a quiz out of the following",
        "8 gaps please",
        "Eight questions from this please",
        "Thanks! Now make 5 gaps",
        "Haz 8 preguntas",
        "この文章から8問作ってください",
        "hazme cinco preguntas con este texto",
        "Erstelle bitte einen Test mit sechs Lücken aus diesem Text",
    ],
)
@pytest.mark.parametrize("layout", ["{request}: {text}", "{request}\n\n{text}", "{text}\n\n{request}"])
def test_a_request_is_told_from_its_passage(request_, layout):
    found = split_message(layout.format(request=request_, text=PASSAGE))
    assert (found.request, found.material.strip()) == (request_, PASSAGE)


@pytest.mark.parametrize(
    "line",
    [
        "A Question of Honey",
        "The test",
        "Why do bees dance?",
        "Make hay while the sun shines.",
        "Café au lait",
        "Use of plastic items falls in Europe",
        "Volcano erupts, villagers flee",
    ],
)
def test_a_title_or_a_sentence_stays_with_its_passage(line):
    for text in (f"{line}\n\n{PASSAGE}", f"{PASSAGE}\n\n{line}"):
        assert split_message(text) == ("", text)


def test_harder_layouts():
    assert split_message(f"Make 8 gaps from this. {PASSAGE}") == ("Make 8 gaps from this.", PASSAGE)
    assert split_message(f"For my B1 class, and post them for Friday:\n{PASSAGE}").material.strip() == PASSAGE
    passage = f"Why do bees dance? Many have asked this question. {PASSAGE}"
    assert split_message(passage) == ("", passage)
    question = "why was number three wrong? " + "I thought about it for a long time. " * 5
    assert split_message(question) == (question.strip(), "")


def test_a_typed_test_is_material_however_short():
    assert split_message(TYPED) == ("", TYPED)
    assert split_message("solve this: He ___ home. A. go B. goes C. going").request == "solve this"
    assert split_message("why was number 3 wrong?") == ("why was number 3 wrong?", "")


async def test_with_no_llm_free_text_gets_useful_buttons(conversation):
    ana = User(conversation)
    await ana.say("quiz me on something harder")
    assert "Practice" in ana.labels
    assert f"{len(PASSAGE.split())} words" in await ana.say(f"give me three items from this:\n{PASSAGE}")
    assert "Make 2 gaps" in ana.labels
