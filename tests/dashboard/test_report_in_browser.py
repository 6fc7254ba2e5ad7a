"""report.html, opened from disk in Chromium."""

import re

import pytest

from tests.support.dashboard import MARKUP
from tests.support.model_server import ModelServer, verdict

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("report-in-browser")]


def visit(page, finished, fragment=""):
    assert finished.code in (0, 1), finished.output
    page.goto((finished.folder / "report.html").as_uri() + fragment)
    return page.locator(".opens"), page.locator("dialog")


def test_tau_bench_episodes(page, tau_runs):
    run = tau_runs[1]
    rows, panel = visit(page, run)
    expect(rows).to_have_count(50)
    expect(page.locator(".rules li")).to_have_count(len(run.suite["rules"]))
    expect(page.locator(".figure").first).to_contain_text(f"{run.suite['pass_rate']:.0%}")

    flaky = [name for name, row in run.rows.items() if row["status"] == "flaky"]
    page.get_by_role("button", name=f"Flaky {len(flaky)}").click()
    expect(rows).to_have_text(flaky)
    page.get_by_role("button", name="All 50").click()
    page.get_by_label("Failing assertion").select_option("tool_called")
    failing = {s["row"] for s in run.samples if s["results"][1]["status"] == "failed"}
    expect(rows).to_have_count(len(failing))
    page.get_by_label("Failing assertion").select_option("")

    page.get_by_label("Search rows").fill("certificate_7504069 MIA_LI")
    expect(rows).to_have_text(["0"])
    rows.click()
    expect(panel.locator(".before del").first).to_be_visible()
    expect(panel.locator(".after ins").first).to_be_visible()
    for sample in (s for s in run.samples if s["row"] == "0"):
        panel.locator(".sample").nth(sample["index"]).click()
        assert panel.locator(".after .text").text_content() == sample["response"]["output"]
        expect(panel.locator(".conversation > li")).to_have_count(len(sample["response"]["messages"]))
    call = panel.locator(".call", has_text="get_user_details").first
    call.locator("summary").click()
    expect(call).to_contain_text("first_name")


def test_ten_thousand_rows_by_keyboard(page, large_run):
    rows, panel = visit(page, large_run)
    expect(page.locator(".pager")).to_contain_text("1–100 of 10,000")
    expect(rows.first).to_have_text("row-999")
    for _ in range(2):
        page.get_by_role("button", name=re.compile("^Row( .)?$")).press("Enter")
    expect(rows.first).to_have_text("row-9999")
    page.get_by_role("button", name="Next").press("Enter")
    expect(rows.first).to_have_text("row-9899")
    expect(page.get_by_role("button", name="Next")).to_be_focused()
    page.get_by_label("Tag").select_option("group-3")
    expect(page.locator(".pager")).to_contain_text("1–100 of 2,500")

    page.keyboard.press("/")
    page.keyboard.type("idea")
    expect(rows).to_have_count(10)
    rows.first.focus()
    for key, title in ("ArrowDown Enter", "row-8999"), ("j j", "row-6999"), ("k", "row-7999"):
        for press in key.split():
            page.keyboard.press(press)
        expect(panel.locator("h2")).to_have_text(title)
    page.keyboard.press("Escape")
    expect(rows.nth(1)).to_be_focused()

    page.keyboard.press("Enter")
    page.reload()
    expect(panel.locator("h2")).to_have_text("row-8999")
    expect(rows).to_have_count(10)


def test_markup_in_every_field_shows_as_text(page, hostile_runs):
    rows, panel = visit(page, hostile_runs[1])
    expect(rows).to_have_text([MARKUP] * 2)
    page.get_by_label("Variant").select_option(f"a/{MARKUP}")
    expect(rows).to_have_count(1)
    page.get_by_role("button", name="Variants side by side").click()
    expect(page.locator(".cell")).to_have_count(2)
    rows.click()
    expect(panel.locator(".variants .text")).to_have_text([MARKUP + "new"] * 2)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    for place in "h2", "blockquote", ".call code", ".call .text >> nth=1", ".conversation .text", ".facts dd":
        expect(panel.locator(place).first).to_have_text(MARKUP)
    expect(page.locator("#injected, img")).to_have_count(0)
    assert page.title() != "ran"


def test_differences_usage_and_long_numbers(page, project):
    agent = """
        import os
        def answer(text):
            output = "Refunds take " + os.environ["WHEN"] + ". " + "Thank you. " * 9000 + os.environ["WHEN"]
            call = {"name": "refund", "arguments": {"order": 12345678901234567891}}
            usage = {"input_tokens": 1234}
            return {"output": output, "tool_calls": [call], "usage": usage, "cost_usd": 0.0125}
    """
    project.suite(agent, assertions=[{"contains": "30 days"}], samples=1)
    project.env["WHEN"] = "30 days"
    baseline = project.run()
    project.env["WHEN"] = "some days"
    _, panel = visit(page, project.run("--baseline", baseline.folder), "#row=a")
    expect(panel.locator("del")).to_have_text(["30", "30"])
    expect(panel.locator("ins")).to_have_text(["some", "some"])
    expect(panel).to_contain_text("Passed 1 of 1 in the baseline, 0 of 1 here")
    expect(panel.locator(".call")).to_contain_text("12345678901234567891")
    expect(panel.locator(".facts")).to_contain_text(re.compile(r"Input tokens1,234.*\$0\.0125"))


def test_what_was_left_out_is_said(page, project):
    rows = [{"id": f"row-{n}", "input": "hello"} for n in range(250)]
    project.suite("def answer(text):\n    return 'word ' * 20_000\n", rows, samples=1)
    _, panel = visit(page, project.run(), "#row=row-249")
    expect(page.locator(".rows > .notice")).to_contain_text(re.compile(r"\d+ rows have one shortened sample"))
    expect(panel.locator(".notice")).to_contain_text("samples.jsonl")


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--scores-only", "stored scores only"),
        ("--dry-run", "has no samples"),
        ("--no-cache", "out of paper"),
    ],
)
def test_runs_with_little_to_show(page, project, option, words):
    agent = (
        "def answer(text):\n    if text == 'jam':\n        raise OSError('out of paper')\n    return text\n"
    )
    project.suite(agent, [{"id": "a", "input": "jam"}, {"id": "b", "input": "fine"}])
    expect(visit(page, project.run(option), "#row=a")[1]).to_contain_text(words)


def test_light_dark_and_a_phone(page, hostile_runs):
    def is_dark():
        return (
            int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 60
        )

    page.set_viewport_size({"width": 360, "height": 740})
    rows, _ = visit(page, hostile_runs[1])
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_label("Switch between light and dark").click()
    assert not is_dark()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    rows.first.click()
    expect(page.locator(".results")).to_be_visible()
    assert page.evaluate("document.querySelector('.body').scrollWidth") <= 360


def test_a_judges_reasoning_and_changed_tool_calls(page, project):
    agent = """
        import os
        def answer(text):
            arguments = {"note": "one,\\n two", "orders": [1, int(os.environ["ORDER"])]}
            return {"output": "Done.", "tool_calls": [{"name": "refund", "arguments": arguments}]}
    """
    with ModelServer(verdict(7, "It is curt.")) as judge:
        project.suite(agent, assertions=[{"judge": "Polite."}, {"not_empty": True}], judge=judge.spec())
        project.env["ORDER"] = "2"
        baseline = project.run()
        project.env["ORDER"] = "3"
        _, panel = visit(page, project.run("--baseline", baseline.folder), "#row=a")
        expect(panel.locator("blockquote")).to_have_text("It is curt.")
        expect(panel.locator(".mono .text").last).to_have_text(
            'refund({"note": "one,\\n two", "orders": [1, 3]})'
        )
        expect(panel.locator("del, ins")).to_have_text(["2", "3"])
        expect(page.locator(".figures")).not_to_contain_text("±")

        _, panel = visit(page, project.run("--scores-only"), "#row=a")
        expect(panel.locator(".call")).to_have_text("refund")
        expect(panel.locator("details, blockquote, .text")).to_have_count(0)
