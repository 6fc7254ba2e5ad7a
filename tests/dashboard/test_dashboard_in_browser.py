"""The dashboard's pages, in Chromium."""

import re

import pytest

from tests.support.dashboard import MARKUP, local_run, new_key, serving, simulated, zipped
from tests.support.github.server import GitHubServer

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("dashboard-in-browser")]


def test_tau_bench_from_the_trends_to_a_row_and_a_comparison(page, tau_runs, dashboard):
    before, after = (run.summary["run"]["id"] for run in tau_runs)
    page.goto(dashboard.url)
    chart = page.locator(".chart").first
    expect(chart.locator(".dot")).to_have_count(2)
    expect(chart.locator(".value")).to_contain_text(f"{tau_runs[1].suite['pass_rate']:.0%}")
    chart.locator("svg").press("ArrowLeft")
    expect(chart.locator(".value")).to_contain_text(f"{tau_runs[0].suite['pass_rate']:.0%}")
    expect(page.locator(".chart", has_text="Cost")).to_contain_text("Not reported")

    page.get_by_role("link", name="airline").click()
    spotless = [name for name in tau_runs[0].rows if not any(run.rows[name]["failed"] for run in tau_runs)]
    expect(page.get_by_label("Rows that have never failed").get_by_role("link")).to_have_text(
        sorted(spotless)
    )
    flakiest = page.get_by_label("Flakiest rows").get_by_role("link").first
    row = flakiest.text_content()
    flakiest.click()
    expect(page.get_by_label("Results").locator("tbody tr")).to_have_count(2)
    page.get_by_label("Results").get_by_role("link").first.click()
    expect(page.locator("dialog h2")).to_have_text(row)
    expect(page.locator(".conversation")).to_contain_text("Airline Agent Policy")
    page.get_by_role("link", name="This row's history").click()
    expect(page.locator("h1")).to_have_text(row)

    page.get_by_role("link", name="Runs").click()
    page.get_by_label(f"Compare {after}").check()
    page.get_by_label(f"Compare {before}").check()
    page.get_by_role("button", name="Compare").click()
    expect(page).to_have_url(f"{dashboard.url}/compare?baseline={before}&current={after}")
    expect(page.locator(".suite")).to_contain_text("50 compared")


def test_ten_thousand_rows(page, large_run, dashboard):
    page.goto(f"{dashboard.url}/suites/1")
    expect(page.locator(".pair")).to_contain_text("9,990 rows")
    page.locator(".chart svg").first.press("Enter")
    expect(page.locator(".pager")).to_contain_text("1–100 of 10,000")
    page.get_by_label("Search rows").fill("question 4321 end")
    expect(page.locator(".opens")).to_have_text(["row-4321"])


def test_a_row_that_the_file_has_no_room_for_loads_whole(page, project, dashboard):
    rows = [{"id": f"row-{n}", "input": "hello"} for n in range(250)]
    project.suite("def answer(text):\n    return 'word ' * 20_000 + 'ending'\n", rows, samples=1)
    name = project.run(out=".evalkit/runs/long").summary["run"]["id"]
    page.goto(f"{dashboard.url}/runs/{name}#row=row-249")
    expect(page.locator(".rows > .notice")).to_contain_text("loads in full")
    expect(page.locator("dialog")).to_contain_text("word ending")


def test_markup_shows_as_text_on_every_page_of_a_phone(page, project, hostile_runs, dashboard):
    before, after = (run.summary["run"]["id"] for run in hostile_runs)
    folder = local_run(project, "branched", branch=MARKUP)
    summary = folder / "summary.json"
    summary.write_text(summary.read_text().replace('"branch":', '"url": "javascript:alert(1)", "branch":'))
    page.set_viewport_size({"width": 360, "height": 740})
    row = str(dashboard.http.build_request("GET", "/suites/1/row", params={"row": MARKUP}).url)
    key = next(s["key"] for s in dashboard.json("/api/suites")["suites"] if "injected" in s["label"])
    paths = [
        "/",
        "/runs",
        f"/suites/{key}",
        f"/runs/{after}",
        "/runs/branched",
        f"/compare?baseline={before}&current={after}",
    ]
    for address in [*(dashboard.url + path for path in paths), row.replace("/suites/1/", f"/suites/{key}/")]:
        page.goto(address)
        expect(page.locator("main[aria-busy=false]")).to_contain_text("<b id=injected>")
        expect(page.locator("#injected, img, a[href^=javascript], .notice.bad")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_signing_in_importing_and_the_run_button(page, project, tmp_path):
    keys = {role: new_key(project, role) for role in ("upload", "read", "run")}

    def sign_in(role):
        page.get_by_label("Your key").fill(keys[role])
        page.keyboard.press("Enter")

    with GitHubServer() as hub:
        project.env.update(GITHUB_API_URL=hub.api_url, GITHUB_TOKEN=hub.token)
        hub.add_artifact("evalkit", zipped(simulated(tmp_path / "imported")))
        with serving(project, "--repository", hub.repository) as dashboard:
            page.goto(dashboard.url)
            sign_in("upload")
            expect(page.locator(".notice")).to_contain_text("cannot read")
            sign_in("read")
            expect(page.locator("main[aria-busy=false]")).to_contain_text("no whole runs yet")
            expect(page.locator(".controls button")).to_have_text(["Sign out"])
            page.get_by_role("button", name="Sign out").click()
            sign_in("run")

            page.get_by_role("button", name="Run", exact=True).click()
            page.get_by_label("Branch or tag").fill("main")
            page.keyboard.press("Enter")
            expect(page.locator("dialog[open] .notice")).to_have_text(
                re.compile("starting evals.yml on main")
            )
            assert hub.dispatches == [("evals.yml", "main")]
            page.keyboard.press("Escape")

            page.get_by_role("button", name="Import").click()
            page.get_by_role("button", name="Import now").click()
            expect(page.locator("dialog[open] .notice")).to_have_text("Imported 1 run.")
            page.keyboard.press("Escape")
            expect(page.locator(".chart")).to_have_count(4)


def test_a_suite_with_no_run_on_the_trunk_comes_last_and_leads_to_its_runs(page, project, dashboard):
    local_run(project, "trunk", 1)
    local_run(project, "proposed", branch="change", suites=("billing",))
    page.goto(dashboard.url)
    expect(page.locator("main h2")).to_have_text(["support", "billing"])
    expect(page.locator(".chart")).to_have_count(4)
    page.get_by_role("button", name="Show every run").click()
    expect(page.locator(".chart")).to_have_count(8)


def test_runs_are_found_by_branch_commit_and_verdict(page, project, dashboard):
    local_run(project, "trunk", 1)
    local_run(project, "proposed", chance=lambda row: 0, branch="change")
    commit = dashboard.json("/api/runs", search="trunk")["runs"][0]["commit_sha"]
    names = page.locator(".name code")
    for label, value, found in ("Branch", "main", "trunk"), ("Verdict", "fail", "proposed"):
        page.goto(f"{dashboard.url}/runs")
        expect(names).to_have_text(["proposed", "trunk"])
        page.get_by_label(label).select_option(value)
        expect(names).to_have_text([found])
    page.goto(f"{dashboard.url}/runs")
    page.get_by_label("Commit or run id").fill(commit[:7])
    page.keyboard.press("Enter")
    expect(names).to_have_text(["trunk"])
