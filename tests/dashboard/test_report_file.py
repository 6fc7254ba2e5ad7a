"""What report.html holds, read without a browser."""

import json
import re
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from evalkit.limits import MIB
from evalkit.reports.html.samples import inert
from tests.support.dashboard import MARKUP


def embedded(finished):
    """The run, and (id, status, samples) for each row."""
    data = finished.read("report.html").partition('id="data">')[2].partition("</script>")[0]
    head, *lines = data.rstrip("\n").split("\n")
    rows = [line.split("\t") for line in lines]
    return json.loads(head), [
        (*json.loads(entry)[1:3], detail and json.loads(detail)) for entry, detail in rows
    ]


def test_every_sample_is_there_and_the_failing_row_is_first(project):
    project.suite(
        rows=[{"id": "fine", "input": "yes"}, {"id": "bad", "input": "no"}], assertions=[{"equals": "yes"}]
    )
    finished = project.run()
    head, rows = embedded(finished)
    assert head["headline"] == "Evals failed: 1 row did not pass"
    assert head["suites"][0]["assertions"] == [
        {"name": "equals", "after": {"passed": 3, "of": 6}, "before": None}
    ]
    assert [row[:2] for row in rows] == [("bad", "failing"), ("fine", "passing")]
    stored = [sample for *_, detail in rows for sample in detail["samples"]]
    assert sorted(map(json.dumps, stored)) == sorted(map(json.dumps, finished.samples))


def test_markup_adds_no_element_and_nothing_is_fetched(hostile_runs):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(page := hostile_runs[1].read("report.html"))
    assert [tag for tag in tags if tag != "meta"] == [
        "html",
        "title",
        "link",
        "style",
        "script",
        "body",
        "noscript",
        "script",
    ]
    assert embedded(hostile_runs[1])[1][0][0] == MARKUP
    assert re.search(r"default-src 'none'; script-src 'sha256-[^' ]+';", page)


@given(st.recursive(st.text(st.sampled_from('<>/\\"!-su0\n\t')), st.lists))
def test_escaping_keeps_the_value(value):
    escaped = inert(json.dumps(value).encode())
    assert b"<" not in escaped
    assert json.loads(escaped) == value


def test_long_answers_leave_a_usable_file_with_the_failing_row_whole(project):
    rows = [{"id": f"row-{n}", "input": "wrong" if n == 399 else "right"} for n in range(400)]
    agent = "def answer(text):\n    return text + ' word' * 20_000\n"
    project.suite(agent, rows, assertions=[{"starts_with": "right"}], samples=1)
    finished = project.run()
    assert (finished.folder / "report.html").stat().st_size < 22 * MIB
    _, (first, *others) = embedded(finished)
    assert first[0] == "row-399"
    assert len(first[2]["samples"][0]["response"]["output"]) == 100_005
    assert len(others) == 399
    last = others[-1][2]
    assert last["excerpt"]
    assert last["samples"][0]["response"]["output"].endswith("…")


def test_a_secret_is_masked(project):
    project.env["SHOP_API_TOKEN"] = secret = "tok-0123456789abcdef"
    project.suite(rows=[{"id": "a", "input": f"my key is {secret}"}])
    page = project.run().read("report.html")
    assert "my key is ***" in page
    assert secret not in page
