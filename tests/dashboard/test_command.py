"""`evalkit dashboard` and its data folder."""

import shlex

from tests.support.dashboard import serving, simulated
from tests.support.docs import code_blocks
from tests.support.github.server import GitHubServer


def test_without_the_extra_it_says_how_to_install_it(project):
    project.write("hidden/sitecustomize.py", "import sys\nsys.modules['starlette'] = None\n")
    project.env["PYTHONPATH"] = str(project.root / "hidden")
    finished = project.evalkit("dashboard", timeout=30)
    assert (finished.code, 'pip install ".[dashboard]"' in finished.stderr) == (2, True)


def test_a_port_in_use_is_named(project, dashboard):
    finished = project.evalkit("dashboard", "--port", dashboard.url.rpartition(":")[2], timeout=30)
    assert (finished.code, "Choose another --host or --port" in finished.stderr) == (2, True)


def test_the_data_folder_may_be_named_anywhere_on_the_line(project):
    project.env["EVALKIT_DASHBOARD_DATA"] = "unused"
    project.evalkit("dashboard", "--data", "chosen", "keys", "create", "ci", "--role", "upload")
    again = project.evalkit("dashboard", "keys", "create", "ci", "--role", "read", "--data", "chosen")
    assert (again.code, "There is a key named 'ci'" in again.stderr) == (2, True)
    assert not (project.root / "unused").exists()


def test_a_run_is_added_and_removed(project, dashboard):
    folder = simulated(project.root / "elsewhere")
    assert project.evalkit("dashboard", "add", folder, folder).stdout.splitlines() == [
        "Stored elsewhere.",
        "elsewhere was stored already.",
    ]
    assert dashboard.run_names() == ["elsewhere"]
    assert project.evalkit("dashboard", "remove", "elsewhere").code == 0
    assert dashboard.run_names() == list((project.root / ".evalkit/dashboard/runs").iterdir()) == []


def test_the_commands_in_the_docs_work(project):
    """Servers stay on loopback here, whatever address the page shows."""
    lines = [line for block in code_blocks("docs/dashboard.md", "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("evalkit dashboard")
    ]
    assert len(commands) >= 6
    with GitHubServer() as hub:
        project.env.update(GITHUB_API_URL=hub.api_url, GITHUB_TOKEN=hub.token)
        for arguments in commands:
            if arguments[1:2] in (["keys"], ["import"]):
                finished = project.evalkit(*arguments)
                assert finished.code == 0, finished.output
            else:
                with serving(project, *arguments[1:], "--host", "127.0.0.1") as dashboard:
                    assert dashboard.get("/").is_success
