import pytest

from tests.assertions.support import check, passes


@pytest.mark.parametrize(
    ("words", "output", "clean"),
    [
        (["kill"], "skill, killer", True),
        (["kill"], "KILL it", False),
        (["money back"], "your money\nback", False),
        (["a$$"], "what an A$$!", False),
        (["笨蛋"], "你是笨蛋吗", False),
        (True, "Kill the job. God, a virgin Scunthorpe cocktail! Assess Dickens, summa cum laude.", True),
        (True, "Shiitake, a niggle, flame retardant, an assassin’s class.", True),
        (True, "Oh, SHIT.", False),
        (True, "Those *assholes* aren’t here", False),
        (True, {"reply": "Well,\nfuck"}, False),
    ],
)
def test_blocked_words(words, output, clean):
    assert passes({"no_blocked_words": words}, output) is clean


@pytest.mark.parametrize(
    ("british", "american"),
    [
        ("Colour", "Color"),
        ("organise", "organize"),
        ("authorisation", "authorization"),
        ("centre’s", "center’s"),
        ("cancelled", "canceled"),
        ("well-favoured", "well-favored"),
        ("analyse", "analyze"),
        ("defence", "defense"),
    ],
)
def test_each_spelling_refuses_the_other(british, american):
    for spelling, right, wrong in (("british", british, american), ("american", american, british)):
        assert passes({"spelling": spelling}, f"The {right}.")
        assert not passes({"spelling": spelling}, f"The {wrong}.")


@pytest.mark.parametrize("spelling", ["british", "american"])
@pytest.mark.parametrize(
    "text",
    [
        "Otherwise I promise the size is wise: advertise, exercise, seize the prize, surprise our four.",
        "Check the program, draft a license, practice the dialogue, read the meter, install a filter.",
        "The cancellation analyses, a connection, buses, gases, a gauge, a disc, the story, glamour.",
        "Set `color: grey` at https://example.com/center/colour or in text_color and colour.css",
        "```css\np { color: grey }\n```",
        {"color": "red", "centre": 1},
    ],
)
def test_what_is_neither(spelling, text):
    assert passes({"spelling": spelling}, text)


def test_a_failure_gives_the_right_spelling():
    assert '"gray" for "grey"' in check({"spelling": "british"}, {"color": "gray"}).message
