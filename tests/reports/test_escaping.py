import unicodedata

import pytest
from hypothesis import example, given, settings

from evalkit.reports.comment import markdown, render_comment, render_error
from evalkit.reports.comment.markdown import block, code, code_lines, prose, table_head, table_row
from evalkit.reports.escaping import log_text
from evalkit.response import ToolCall
from evalkit.runs.records import RunInfo
from tests.reports.rendering import ACTIVE, Page, awkward_text, has_workflow_command
from tests.reports.runs import Row, bad, broken, crash, good, make_run, steady, suite, undecided


@settings(max_examples=400)
@given(awkward_text)
@example(":::error::x")
@example("\u3000::error::x")
@example("###[error]x")
@example("\ud83d")
def test_log_text_has_no_command_and_no_control_character(text):
    logged = log_text(text)
    assert not has_workflow_command(logged)
    assert {char for char in logged if unicodedata.category(char) in ("Cc", "Cs")} <= {"\n", "\t"}
    assert log_text(logged) == logged


@pytest.mark.parametrize("text", ["tests/a.py::test_b", "std::vector", "# [x]", "👩\u200d💻 日本語\n\tdone"])
def test_log_text_leaves_ordinary_text_alone(text):
    assert log_text(text) == text


@settings(max_examples=400)
@given(awkward_text)
def test_text_changes_nothing_in_a_paragraph_or_a_table(text):
    def page(text):
        cells = [prose(text), code(text), code_lines(text), "last"]
        table = table_head("a", "b", "c", "d") + table_row(cells)
        return Page(f"{prose(text + ' x')}\n\n**{code(text)}**\n\n{table}\n{block(text)}\n\nend")

    rendered = page(text)
    assert rendered.layout == page("plain").layout
    assert not ACTIVE.search(rendered.outside_code)
    assert rendered.outside_code.split()[-2:] == ["last", "end"]


@given(awkward_text, awkward_text)
def test_marking_a_difference_changes_nothing_but_weight(one, other):
    before, after = (f"{one} {'same ' * 60}{text} end".replace("\n", " ") for text in (one, other))
    page = Page(table_head(*markdown.code_changes(before, after)))
    assert [tag for tag in page.layout if tag != "strong"] == ["table", "thead", "tr", "th", "th"]
    assert not page.outside_code.strip()


@pytest.mark.parametrize("write", [code, code_lines, prose])
@pytest.mark.parametrize("text", ["a | b", r"a \| b\\", "`", "<b>&amp;</b>", "1. *x* costs $5", "(@me), #1!"])
def test_text_reads_as_it_was_typed(write, text):
    assert Page(table_head("") + table_row([write(text)])).text.strip() == text


def test_a_sentence_keeps_its_plain_words_out_of_code():
    sentence = "The re-run's score, 0.75 (−3.5%), is below `gate.min_score`; ask @ana about max_drop."
    assert prose(sentence) == sentence.replace("@ana", "`@ana`").replace("max_drop", "`max_drop`")


def run_full_of(text, folder):
    failing = bad(f"b{text}", text, f"m{text}", f"r{text}", tool_calls=[ToolCall(text, {text: text})])
    passing = good(f"a{text}", text)
    rows = [
        broken(f"1{text}", input=text, now=[failing], before=[passing], tags=[text]),
        broken(f"2{text}", input={text: text}, now=[crash(f"e{text}")], before=[passing]),
        Row(f"3{text}", [passing, failing], [passing, failing], text),
        Row(f"4{text}", [passing], [failing], text),
        Row(f"5{text}", [undecided(f"u{text}", text)], [passing], text),
        Row(f"6{text}", input=text),
    ]
    named = {"name": text, "dataset": f"d{text}", "spec": text, "notes": [f"n{text}"]}
    base = RunInfo(id=text, created=text, commit=text, branch=text)
    return make_run(
        folder,
        suite(rows, variant=f"a{text}", removed={text: [text]}, gate={"must_pass": [text]}, **named),
        suite([Row(f"1{text}", before=[good()]), *steady(2)], variant=f"b{text}", **named),
        suite([], name=f"skipped{text}", skipped=f"s{text}"),
        suite([], name=f"refused{text}", error=f"e{text}"),
        baseline=base,
        info=RunInfo(id=text, created=text, commit=text),
        notes=[f"w{text}"],
    )


@settings(max_examples=60)
@given(awkward_text.filter(str.strip))
def test_no_text_in_a_run_can_act_in_its_comment(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp() / "awkward"
    comment, plain = (render_comment(run_full_of(each, folder)) for each in (text, "plain"))
    page = Page(comment)
    assert page.layout == Page(plain).layout
    assert not ACTIVE.search(page.outside_code)
    assert not has_workflow_command(comment)


@given(awkward_text)
def test_a_datasets_path_cannot_lead_a_link_elsewhere(tmp_path_factory, path):
    run = make_run(tmp_path_factory.getbasetemp() / "paths", suite([broken()], dataset=f"evals/x{path}"))
    for link in Page(render_comment(run, source_url="https://git.example/o/r/blob/1")).links:
        assert link.startswith("https://git.example/o/r/blob/1/evals/x")
        assert link.count("#") == 1
        assert "/../" not in link


@given(awkward_text)
def test_an_error_stays_in_its_block(text):
    comment = render_error(text)
    assert Page(comment).layout == ["h2", "pre", "p"]
    assert not has_workflow_command(comment)
