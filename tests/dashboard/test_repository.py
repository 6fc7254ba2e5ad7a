"""Importing artifacts and the Run button, against the local GitHub server."""

import pytest

from tests.support.dashboard import serving, simulated, zipped
from tests.support.github.server import GitHubServer
from tests.support.github.state import FORK


@pytest.fixture
def hub(project):
    with GitHubServer() as server:
        project.env.update(GITHUB_API_URL=server.api_url, GITHUB_TOKEN=server.token)
        yield server


def test_only_the_repositorys_own_whole_runs_are_imported(project, hub, tmp_path):
    def add(run_id, name="evalkit", **options):
        hub.add_artifact(name, zipped(simulated(tmp_path / run_id)), **options)

    add("pushed")
    add("proposed", "evalkit-nightly", run=hub.add_run("pull_request", "change"))
    add("forked", run=hub.add_run("pull_request", "main", head_repository=FORK))
    add("relayed", run=hub.add_run("workflow_run"))
    add("expired", expired=True)
    add("shard", "evalkit-shard-1-of-2")
    add("unrelated", "coverage")
    hub.add_artifact("evalkit", b"not a zip")
    first = project.evalkit("dashboard", "import", hub.repository)
    assert first.code == 0, first.output
    for words in "Imported 2 runs", "from a fork", "workflow_run", "cannot be unzipped":
        assert words in first.stdout
    count, retried = project.evalkit("dashboard", "import", hub.repository).stdout.splitlines()
    assert (count, "cannot be unzipped" in retried) == ("Imported 0 runs.", True)
    with serving(project) as dashboard:
        assert sorted(dashboard.run_names()) == ["proposed", "pushed"]


def test_an_import_goes_on_where_the_last_one_stopped(project, hub, tmp_path):
    for number in range(3):
        hub.add_artifact("evalkit", zipped(simulated(tmp_path / f"run-{number}")))
    hub.denied.add("actions: read")
    refused = project.evalkit("dashboard", "import", hub.repository)
    assert (refused.code, "actions: read" in refused.stderr) == (2, True)
    hub.denied.clear()
    assert "2 runs. 1 older" in project.evalkit("dashboard", "import", hub.repository, "--limit", 2).stdout
    with serving(project, "--repository", hub.repository) as dashboard:
        assert sorted(dashboard.run_names()) == ["run-1", "run-2"]
        assert dashboard.http.post("/api/import", json={}).json() == {"message": "Imported 1 run."}


def test_run_starts_the_workflow_or_says_what_github_refused(project, hub):
    with serving(
        project, "--repository", hub.repository, "--workflow", ".github/workflows/ci.yml"
    ) as dashboard:
        for form in {}, {"ref": "release/2"}:
            dashboard.http.post("/api/dispatch", json=form).raise_for_status()
        hub.denied.add("actions: write")
        refused = dashboard.http.post("/api/dispatch", json={})
        assert hub.token not in dashboard.get("/api/session").text
    assert hub.dispatches == [("ci.yml", "main"), ("ci.yml", "release/2")]
    assert (refused.status_code, "actions: write" in refused.text) == (502, True)


def test_a_repository_needs_a_token(project):
    project.env["GH_TOKEN"] = ""
    finished = project.evalkit("dashboard", "--repository", "acme/bot", timeout=30)
    assert (finished.code, "Set GITHUB_TOKEN" in finished.stderr) == (2, True)
