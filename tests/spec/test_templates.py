import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.spec.suite import Row
from evalkit.spec.templates import Expression, Template, TemplateError, scope
from evalkit.text import Numeral

FIELDS = {
    "input": "Explain {{ 6*7 }} and ${HOME}",
    "items": ["a", Numeral("1.10")],
    "order": {"values": 2, "keys": "k"},
    "Unit Price": "2.50",
    "nothing": None,
}
SCOPE = scope(Row("a", 1, FIELDS), "openai/gpt")


@pytest.mark.parametrize(
    ("template", "rendered"),
    [
        ("{{ input }}", FIELDS["input"]),
        ("Q: {{ input | trim }}\n", f"Q: {FIELDS['input']}\n"),
        ("{{items}}", ["a", 1.1]),
        ("{{ row.items | join('/') }}", "a/1.10"),
        ("v{{ items[1] }}", "v1.10"),
        ("{{ order.values + 1 }}", 3),
        ("{{ order.keys }}{{ order.get('no', '!') }}", "k!"),
        ("is {{ order }}", 'is {"values": 2, "keys": "k"}'),
        ("{{ row['Unit Price'] }} {{ unit_price }} {{ unit_price * 2 }}", "2.50 2.50 5.0"),
        ("{{ unit_price > 2 and unit_price == '2.50' and unit_price != '2.5' }}", True),
        ("{{ variant.split('/')[0] }}", "openai"),
        ("{{ nothing }}", None),
        ("{{ absent | default(3) }}", 3),
        ("{{ items | map('string') }}", ["a", "1.10"]),
        ("{{ {'a': {'b': '}}'}} }}", {"a": {"b": "}}"}}),
        ("{{ '{{' }} {# x #} {%d}", "{{ {# x #} {%d}"),
        ("""{{ "it's" | tojson }} {{ '[1]' | fromjson | first }}""", '"it\'s" 1'),
        ({"{{ order.keys }}": ["{{ order.values }}", 1]}, {"k": [2, 1]}),
    ],
)
def test_rendering(template, rendered):
    result = Template(template).render(SCOPE)
    assert (result, type(result)) == (rendered, type(rendered))


@pytest.mark.parametrize(
    ("template", "problem"),
    [
        ("{{ imput }}", "no field 'imput'. Did you mean 'input'?"),
        ("{{ imput | upper }}", "no field 'imput'. Did you mean 'input'?"),
        ("{{ [absent] }}", "no field 'absent'"),
        ("{{ order.items }}", "no field 'items'"),
        ("{{ order.items | length }}", "there is no 'items'"),
        ("{{ items[5] }}", "has no '5'"),
        ("x {{ nothing }}", "'nothing' is null"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ }}", "not a valid expression"),
        ("{{ 'a }}", "is not closed"),
        ("{% for a in items %}", "not supported"),
    ],
)
def test_errors(template, problem):
    with pytest.raises(TemplateError) as caught:
        Template(template).render(SCOPE)
    assert problem in str(caught.value)


@pytest.mark.parametrize(
    "source",
    [
        "9**(9**9)",
        "9**2000 * 9**2000",
        "9**9**9**9**9**9",
        "'a' * 10**10",
        "10**10 * [0]",
        "[[0] * 10**5] * 10**5",
        "'%9999999999d' % 1",
        "'%.*f' | format(10**9, 1)",
        "'{:9999999999}'.format(1)",
        "'a'.ljust(10**10)",
        "'a' | center(10**10)",
        "('a' * 10**6) | replace('a', 'a' * 10**6)",
        "('a' * 10**6).replace('', 'a' * 10**6)",
        "('a' * 10**6) | join('a' * 10**6)",
        "('a' * 10**6).join('a' * 10**6)",
        "1 | round(10**9, 'ceil')",
        "range(10**10)",
        "lipsum(10**9)",
        "input.__class__",
        "(input).__class__.__mro__",
        "items.append(1)",
        pytest.param("(" * 5000 + "1" + ")" * 5000, id="deep"),
    ],
)
def test_the_sandbox_refuses(source):
    with pytest.raises(TemplateError):
        Expression(source).evaluate(SCOPE)


@given(st.text(st.sampled_from("{}%# ab'*7")))
def test_data_is_never_rendered(text):
    assert Template("<{{ a }}{{ a ~ '' }}>").render({"a": text}) == f"<{text}{text}>"


def test_constants_and_names():
    assert Template({"a": ["}} {", 1]}).constant
    assert not Template({"a": ["{{ 1 }}"]}).constant
    expression = Expression("a.b > row.c and d is defined")
    assert (expression.names, expression.fields) == ({"a", "row", "d"}, {"a", "row", "c", "d"})
