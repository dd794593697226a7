import pytest

from clozebot.bot.classroom.recipes import Recipe, parse_recipe, recipe_fields
from clozebot.tools import InputError
from samples import PASSAGE


@pytest.mark.parametrize(
    ("typed", "recipe"),
    [
        ("", Recipe()),
        ("8", Recipe(8)),
        ("b1, 3 options, 10 gaps", Recipe(10, "B1", 3)),
        ("8 A2 options=5 exam words=afford, Give up; long", Recipe(8, "A2", 5, "exam", ("afford", "give up", "long"))),
        ("words: afford level=B2 6", Recipe(6, "B2", words=("afford",))),
    ],
)
def test_a_typed_recipe(typed, recipe):
    assert parse_recipe(recipe_fields(typed)) == recipe
    assert parse_recipe({"style": recipe.style}) == recipe._replace(gaps=None, words=())


@pytest.mark.parametrize("text", [PASSAGE, f"Level: B1\n{PASSAGE}", f"Words: 250\n\n{PASSAGE}", "8 ways to keep bees"])
def test_a_passage_is_no_recipe(text):
    assert recipe_fields(text) is None


@pytest.mark.parametrize("fields", [{"level": "B9"}, {"options": "9"}, {"style": "hard"}, {"words": "x" * 99}])
def test_a_bad_recipe_is_refused(fields):
    with pytest.raises(InputError):
        parse_recipe(fields)
