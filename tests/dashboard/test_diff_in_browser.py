"""The marking of differences, against a plain longest common subsequence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.browser
TEXTS = st.text("+-*=😀", max_size=14)  # each is a token of its own


def longest_common(before, after):
    lengths = [0] * (len(after) + 1)
    for old in before:
        previous = lengths[:]
        for index, new in enumerate(after):
            lengths[index + 1] = (
                previous[index] + 1 if old == new else max(lengths[index], previous[index + 1])
            )
    return lengths[-1]


def test_the_texts_are_kept_and_as_little_as_possible_is_marked(page, dashboard):
    page.goto(dashboard.url)
    differences = "async (texts) => (await import('/static/report/diff.js')).differences(...texts)"

    @given(TEXTS, TEXTS)
    def check(before, after):
        sides = page.evaluate(differences, [before, after])
        assert ["".join(span["text"] for span in side) for side in sides] == [before, after]
        shared = ["".join(span["text"] for span in side if not span["differs"]) for side in sides]
        assert shared[0] == shared[1]
        assert len(shared[0]) == longest_common(before, after)

    check()
    unlike = [" ".join(f"{side}{n}" for n in range(20_000)) for side in "ab"]
    assert page.evaluate(differences, unlike) == [[{"text": text, "differs": True}] for text in unlike]
