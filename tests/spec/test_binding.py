import pytest

CONTAINS = "[{contains: '{{ expected }}'}]"


def when(condition, check="contains: x"):
    return f'[{{not_empty: true}}, {{{check}, when: "{condition}"}}]'


def applied(names):
    return [len(row) == 2 for row in names]


@pytest.mark.parametrize(
    "typed", ["no", "on", "12:30", "0755", "1.10", "2031-04-05", "True", "NULL", "true", "42", "1e3"]
)
def test_text_reaches_a_check_as_typed(read, typed):
    checks = f"[{{contains: {typed}}}, {{contains: '{{{{ other }}}}'}}, {{contains_all: '{{{{ all }}}}'}}]"
    rows = f"- {{input: a, other: {typed}, all: [{typed}], assertions: [{{contains: {typed}}}]}}"
    (bound,) = read.bound(checks, rows, "yaml")
    assert [check.value for check in bound] == [typed, typed, [typed], typed]


def test_a_json_number_reaches_a_text_check_as_typed(read):
    bound = read.bound(
        CONTAINS, "".join(f'{{"input": "a", "expected": {n}}}\n' for n in ("1.10", "1.1", "1", "true"))
    )
    assert [check.value for (check,) in bound] == ["1.10", "1.1", "1", "true"]


def test_cells_become_what_the_check_declares(read):
    checks = """
      - {contains_any: "{{ words }}", weight: "{{ weight }}", negate: "{{ negate }}"}
      - length_between: [1, "{{ longest }}"]
      - not_contains: "{{ words }}"
      - tool_calls: "{{ calls }}"
    """
    text = (
        "input\twords\tweight\tnegate\tlongest\tcalls\n"
        'a\t["x", "y"]\t0.50\tTRUE\t 80\t[{"name": "find"}]\nb\t00420\t2\tno\t\t["find"]\n'
    )
    first, second = read.bound(checks, text, "tsv")
    assert [check.value for check in first[:3]] == [["x", "y"], (1, 80), ["x", "y"]]
    assert (first[0].weight, first[0].negate, first[3].value[0].name) == (0.5, True, "find")
    assert [check.value for check in second[:3]] == [["00420"], (1, None), "00420"]


def test_a_yaml_number_stays_one_inside_a_structure(read):
    checks = "[{key_equals: {price: '{{ price }}', ok: True}}]"
    assert read.bound(checks, "- {input: a, price: 1.50}", "yaml")[0][0].value == {"price": 1.5, "ok": True}


def test_nothing_in_a_dataset_is_rendered(read):
    text = "{{ 6*7 }} ${HOME}"
    (bound,) = read.bound(CONTAINS, [{"input": "a", "expected": text, "assertions": [{"contains": text}]}])
    assert [check.value for check in bound] == [text, text]


@pytest.mark.parametrize(
    ("checks", "row", "problem"),
    [
        (CONTAINS, {"answer": "a"}, "contains (evals/a.eval.yaml:1): there is no field 'expected'"),
        (CONTAINS, {"expected": ["a"]}, "contains must be text, but it is a list"),
        (CONTAINS, {"expected": None}, "contains must be text, but it is empty"),
        (CONTAINS, {"expected": ""}, "empty"),
        ("[{contains_all: '{{ a }}'}]", {"a": "x|y"}, "could be one text or several"),
        ("[{contains_all: '{{ a }}'}]", {"a": "['x']"}, "is not valid JSON"),
        ("[{not_contains: '{{ a }}'}]", {"a": "['x', 'y']"}, "straight double quotes"),
        (when("n > 2"), {"n": "1,5"}, "n is the text '1,5'; a number is written like"),
        (when("kind == 'refund'"), {"Kind": "Refund "}, "has 'Refund ' where `when` has 'refund'"),
        (when("'core' in tags"), {"tags": ["\uff43ore."]}, "where `when` has 'core'"),
        (when("'core' in tags"), {"tags": ["Core"]}, "has 'Core' where `when` has 'core'"),
        ("[{cost_below: '{{ a }}'}]", {"a": "cheap"}, "must be a number, but it is 'cheap'"),
        ("[{cost_below: '{{ a | float }}'}]", {"a": "inf"}, "must be a number"),
        ("[{matches: '{{ a }}'}]", {"a": "("}, "not a valid regular expression"),
        ("[]", {}, "no assertion applies to it"),
        ("[{contains: x, when: expected}]", {"expected": ""}, "no assertion applies to it"),
        ("[]", {"assertions": [{"contain": "a"}]}, "Did you mean 'contains'?"),
        ("[]", {"assertions": [{"contains": "a", "wieght": 1}]}, "Did you mean 'weight'?"),
    ],
)
def test_problems_name_the_row(read, refusal, checks, row, problem):
    message = refusal(read.bound, checks, [{"id": name, "input": "a", **row} for name in "xy"])
    first, second = message.splitlines()
    assert first.startswith("evals/d.jsonl:1: row 'x': ")
    assert second.startswith("evals/d.jsonl:2: row 'y': ")
    assert problem in first


def test_names_are_unique_and_stable(read):
    checks = "[{contains: a, when: a}, {contains: b}, {equals: c, name: mine}]"
    rows = [{"input": "x", "a": 1}, {"input": "y", "assertions": [{"contains": "d"}, {"equals": "e"}]}]
    names = [["contains", "contains #2", "mine"], ["contains #2", "mine", "contains #3", "equals"]]
    assert read.names(checks, rows) == names
    assert [row[1:] for row in read.names("[{not_empty: true}, " + checks[1:], rows)] == names


def test_equal_assertions_are_shared(read):
    first, second = read.bound(CONTAINS, [{"input": text, "expected": "same"} for text in "ab"])
    assert first[0] is second[0]


@pytest.mark.parametrize("condition", ["expected", "row.expected", "{{ expected }}", "Expected"])
def test_a_bare_field_holds_unless_missing_null_false_or_empty(read, condition):
    rows = [{"input": "a"}, *({"input": "a", "expected": v} for v in (None, False, "", 0, [], "false", "no"))]
    assert applied(read.names(when(condition), rows)) == [False] * 4 + [True] * 4


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("n > 2", [True, False, False]),
        ("n == 10", [True, False, False]),
        ("n == '10' or 'b' in tags", [True, True, False]),
        ("vip", [True, False, False]),
        ("not vip", [False, True, True]),
        ("n and vip", [True, False, False]),
        ("n > 2 or input == 'c'", [True, False, True]),
        ("not n > 2", [False, True, True]),
        ("expected", [True, True, False]),
        ("expected and n", [True, True, False]),
        ("variant == 'x'", [True, True, True]),
    ],
)
def test_conditions_over_cells(read, condition, holds):
    text = "input,n,vip,tags,expected\na,10,TRUE,,True\nb,2,FALSE,b,False\nc,,,,\n"
    assert applied(read.names(when(condition), text, "csv", variant="x")) == holds


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("n > 2 or vip", [True, True, False]),
        ("(n > 2 or vip) and input", [True, True, False]),
        ("n is defined and n == null", [False, True, False]),
        ("grade == 'a' and grade != 'A'", [True, False, False]),
        ("grade | lower == 'a'", [True, True, False]),
    ],
)
def test_a_missing_value_decides_only_its_own_part(read, condition, holds):
    rows = [{"vip": True, "grade": "a"}, {"n": None, "vip": True, "grade": "A"}, {"n": 1}]
    assert applied(read.names(when(condition), [{"input": "a", **row} for row in rows])) == holds


def test_spaces_around_a_cell_are_not_searched_for(read):
    checks = "[{contains: '{{ a }}'}, {contains: ' {{ row.a }}'}, {equals: '{{ a }}', trim: false}]"
    (bound,) = read.bound(checks, "input,a\nq,Paris \n", "csv")
    assert [check.value for check in bound] == ["Paris", " Paris", "Paris "]


def test_false_is_an_answer_where_the_check_uses_it(read):
    checks = when("truth", "contains: '{{ truth }}'")
    assert applied(read.names(checks, "input,truth\na,True\nb,False\n", "csv")) == [True, True]
    assert applied(read.names(checks, "- {input: a, truth: False}", "yaml")) == [True]


def test_a_column_in_another_case_is_still_checked(read):
    checks = when("must_say", "contains: '{{ must_say }}'")
    bound = read.bound(checks, [{"input": "a", "must_say": "x"}, {"input": "b", "Must Say": "y"}])
    assert [row[1].value for row in bound] == ["x", "y"]


@pytest.mark.parametrize(
    ("condition", "fields", "problem"),
    [
        ("expceted", {"expected": "x"}, "has no column 'expceted'. Did you mean 'expected'?"),
        ("expected", {"answer": "x"}, "dataset: {expected: COLUMN}"),
        ("knd == 'a'", {"kind": "a"}, "has no column 'knd'"),
        ("'refnd' in tags", {"tags": ["refund"]}, "no row has 'refnd'. Did you mean 'refund'?"),
        ("row.knd", {"kind": "a"}, "has no column 'knd'"),
        ("meta.knd == 'a'", {"meta": {"kind": "a"}}, "no row has 'meta.knd'"),
    ],
)
def test_a_condition_that_can_never_hold_is_an_error(read, refusal, condition, fields, problem):
    message = refusal(read.bound, when(condition), [{"input": "a", **fields}])
    assert message.startswith("evals/a.eval.yaml:1: this check would never run")
    assert problem in message


def test_a_field_misspelt_in_one_row_is_an_error(read, refusal):
    rows = [{"input": "a", "expected": "x"}, {"input": "b", "expcted": "y"}]
    assert refusal(read.bound, when("expected"), rows).startswith("evals/d.jsonl:2: 'expcted' would leave")


def test_conditions_that_rightly_hold_for_no_row(read):
    assert applied(read.names(when("expected"), [{"input": "a"}])) == [False]
    spec = "agent: {recorded: answer}\ndataset: {path: d.jsonl, input: question}"
    assert applied(read.names(when("expected"), [{"question": "a", "answer": "b"}], spec=spec)) == [False]
    rows = [{"input": "a", "kind": kind} for kind in ("level-2", "correct")]
    assert applied(read.names(when("kind in ['level-3', 'incorrect']"), rows)) == [False, False]
    rows = [{"input": "a"}, {"input": "b", "meta": {"a": 1}}]
    assert applied(read.names(when("meta.a"), rows, spec="dataset: {path: d.jsonl, take: 1}")) == [False]


def test_recorded_lines_of_one_row_must_agree_on_their_checks(read, refusal):
    rows = [{"id": "a", "input": "q", "answer": "x", "expected": expected} for expected in "xy"]
    assert "different checks" in refusal(read.bound, CONTAINS, rows, spec="agent: {recorded: answer}")
