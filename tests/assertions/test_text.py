import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.errors import StopRun, Undecided
from evalkit.text import Numeral
from tests.assertions.support import build, check, passes, row_of


@pytest.mark.parametrize(
    ("needle", "output", "found"),
    [
        ("refund", "REFUNDED", True),
        ("café", "cafe\u0301", True),
        ("cafe", "cafe\u0301", False),
        ("straße", "STRASSE", True),
        ("istanbul", "İstanbul", True),
        ("οδος", "ΟΔΟΣ", True),
        ("office", "oﬃce", True),
        ("30 days", "30\u202fdays", True),
        ("e-mail", "e\u2011mail", True),
        ("ABC1", "ＡＢＣ１", True),
        ("102", "10²", False),
        ("a.c", "abc", False),
        ('say "hi"', {"reply": 'say "hi"'}, True),
        ('"paid": true', {"paid": True}, True),
        ("null", None, False),
        ("x", "\ud800x", True),
    ],
)
def test_contains_and_its_relatives_agree(needle, output, found):
    assert passes({"contains": needle}, output) is found
    assert passes({"contains_all": [needle]}, output) is found
    assert passes({"contains_any": ["zzz", needle]}, output) is found
    assert passes({"not_contains": ["zzz", needle]}, output) is not found


@pytest.mark.parametrize(
    ("word", "output", "found"),
    [
        ("no", "I know, not now", False),
        ("no", "I know: no.", True),
        ("no", "_no_", True),
        ("no", {"reply": "Well,\nno"}, True),
        ("id", "user_id", False),
        ("C++", "in C++, yes", True),
        ("$5", "it is $5.", True),
        ("$5", "it is $50", False),
        (".NET", "ASP.NET", False),
        ("5", "3.5", False),
        ("5", "5.25", False),
        ("500", "1,500", False),
        ("1", "1,500", False),
        ("2", "1,2,3", True),
        ("18", "$18.00", True),
        ("caf", "café", False),
        ("да", "когда", False),
        ("कम", "कमी", False),
        ("東京", "私は東京に住む", True),
        ("Paris", "首都はParisです", True),
        ("Acme", "Acme™", True),
        ("done", "✔️done", True),
    ],
)
def test_whole_words(word, output, found):
    assert passes({"contains": word, "whole_word": True}, output) is found


@given(st.text("ab +", max_size=30), st.text("ab +", min_size=1, max_size=4).filter(str.strip))
def test_whole_words_are_counted_as_a_pattern_with_look_arounds_would(text, word):
    count = len(re.findall(rf"(?<!\w){re.escape(word)}(?!\w)", text))
    assert passes({"contains": word, "whole_word": True, "count": [count, count]}, text)


@given(st.text(min_size=1).filter(lambda text: any(map(str.isalpha, text))), st.sampled_from(["NFC", "NFD"]))
def test_text_is_itself_in_any_normal_form(text, form):
    for key in ("contains", "equals", "starts_with", "ends_with"):
        assert passes({key: text}, unicodedata.normalize(form, text))


@pytest.mark.parametrize(
    ("entry", "output", "passed"),
    [
        ({"contains": "Refund", "ignore_case": False}, "refund", False),
        ({"contains": "a", "count": [2, 3]}, "aaa", True),
        ({"contains": "a", "count": [2, 3]}, "aaaa", False),
        ({"contains": "a", "count": [None, 1]}, "b", True),
        ({"not_contains": "\n"}, "one\ntwo", False),
        ({"matches": "^a"}, "A", False),
        ({"matches": "^a", "ignore_case": True}, "A", True),
        ({"matches": "^caf.$"}, "cafe\u0301", True),
        ({"matches": r"\d+", "count": [2, None]}, "1 22 333", True),
        ({"matches": r"\d+", "count": [4, None]}, "1 22 333", False),
        ({"matches": r"\d+", "count": [None, 2]}, "1 22 333", False),
        ({"starts_with": "a", "trim": False}, " a", False),
        ({"ends_with": "É", "ignore_case": True}, "cafe\u0301\n", True),
        ({"equals": "a", "trim": False}, "a\n", False),
        ({"equals": 42}, "42", True),
        ({"equals": "42"}, 42, True),
        ({"equals": "True"}, True, True),
        ({"equals": True}, 1, False),
        ({"equals": "1"}, True, False),
        ({"equals": [0]}, [False], False),
        ({"equals": Numeral("1.10")}, "1.1", False),
        ({"equals": Numeral("1.10")}, "1.10", True),
        ({"equals": Numeral("1.10")}, 1.1, True),
        ({"equals": '{"b":2,"a":1}'}, {"a": 1, "b": 2}, True),
        ({"equals": {"a": 1}}, {"a": 1, "b": 2}, False),
        ({"equals": {"a": 1}}, "not JSON", False),
        ({"equals": {"a": "X"}, "ignore_case": True}, {"a": "x"}, True),
        ({"not_empty": True}, "\u200b\u00a0", False),
        ({"not_empty": True}, None, False),
        ({"not_empty": True}, {}, False),
        ({"not_empty": True}, 0, True),
        ({"length_between": [4, 4]}, "cafe\u0301", True),
        ({"length_between": [1, None]}, "   ", False),
        ({"word_count_between": [3, 3]}, " a\tb\u00a0c\n", True),
    ],
)
def test_options(entry, output, passed):
    assert passes(entry, output) is passed


def test_a_cell_that_holds_json_is_compared_by_value_with_json_text():
    entry, output = {"equals": '{"b":2,"a":1}'}, '{"a": 1, "b": 2}'
    assert passes(entry, output, row=row_of(cells=True))
    assert not passes(entry, output)


def test_the_transcript_is_all_that_the_agent_said_once():
    said = [
        ("system", "rules"),
        ("user", "ask"),
        ("assistant", "first"),
        ("tool", "data"),
        ("assistant", "last"),
    ]
    messages = [{"role": role, "content": content} for role, content in said]
    assert passes({"equals": "first\nlast", "in": "transcript"}, "last", messages=messages)
    assert passes({"equals": "first\nlast", "in": "transcript"}, "last", messages=messages[:-1])
    assert not passes({"contains": "first"}, "last", messages=messages)


def test_the_history_that_a_row_supplies_is_not_the_agents():
    history = [{"role": "assistant", "content": "planted"}, {"role": "user", "content": "ask"}]
    messages = [*history, {"role": "assistant", "content": "own"}]
    assert passes(
        {"equals": "own", "in": "transcript"}, "own", row=row_of(messages=history), messages=messages
    )


def test_failures_show_the_part_that_matters():
    assert 'lacks "b"' in check({"contains_all": ["a", "b"]}, "a").message
    assert check({"ends_with": "?"}, "x" * 999 + " bye").message.endswith('x bye"')
    assert "at most 1 time; found it 3 times" in check({"contains": "a", "count": [None, 1]}, "aaa").message


def test_a_search_without_end_is_undecided_and_ten_in_a_row_stop_the_run():
    entry, output = {"matches": "^(a|aa)+$"}, "a" * 80 + "!"
    for _ in range(9):
        with pytest.raises(Undecided, match="limit of 1 s"):
            check(entry, output)
    with pytest.raises(StopRun, match="10 times in a row"):
        check(entry, output)


@pytest.mark.parametrize(
    ("entry", "cannot_fail"),
    [
        ({"length_between": [0, None]}, True),
        ({"length_between": [1, None]}, False),
        ({"word_count_between": [None, None]}, True),
        ({"contains": "a", "count": [0, None]}, True),
        ({"contains": "a", "count": [0, 0]}, False),
        ({"matches": "yes|"}, True),
        ({"matches": "^$"}, False),
        ({"matches": "a"}, False),
    ],
)
def test_checks_that_cannot_fail_say_so(entry, cannot_fail):
    assert build(entry).cannot_fail() is cannot_fail


def test_the_line_break_that_ends_a_yaml_block_is_not_searched_for():
    assert passes({"contains": "Paris\n"}, "It is Paris.")
    assert not passes({"not_contains": "as an AI\n"}, "Well, as an AI, no.")
    assert passes({"not_contains": "\n"}, "One line.")


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("can", "We can’t refund it.", False),
        ("can't", "We can’t refund it.", True),
        ("John", "It is John's.", True),
        ("5", "x = -5", False),
        ("-5", "x = -5", True),
        ("5", "In 3-5 days", True),
        ("5", "- 5 apples", True),
    ],
)
def test_a_whole_word_is_not_part_of_its_opposite(word, text, found):
    assert passes({"contains": word, "whole_word": True}, text) is found
