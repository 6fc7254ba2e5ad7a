"""The docs' links hold, and the examples of the README and the command line's page run."""

import re
import shlex
import shutil

import pytest

from evalkit.cli import COMMANDS
from evalkit.cli.run import command as run_command
from tests.support.docs import PAGES, code_blocks
from tests.support.model_server import ModelServer
from tests.support.project import REPOSITORY


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, REPOSITORY / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_command_and_option_of_run_is_documented():
    page = (REPOSITORY / "docs/cli.md").read_text()
    options = [max(option.opts, key=len) for option in run_command.params[1:]]
    assert [name for name in (*COMMANDS, *options) if f"`{name}" not in page] == []


def test_the_command_line_s_example_runs(project):
    shutil.copytree(REPOSITORY / "examples/quickstart", project.root, dirs_exist_ok=True)
    (example,) = code_blocks("docs/cli.md", "sh")
    for line in example.splitlines():
        finished = project.evalkit(*shlex.split(line)[1:])
        assert finished.code == 0, finished.output


def test_the_readme_s_spec_runs(project):
    shutil.copytree(REPOSITORY / "examples/quickstart", project.root, dirs_exist_ok=True)
    spec = next(block for block in code_blocks("README.md", "yaml") if "assertions:" in block)
    with ModelServer() as server:
        local = f"model: openai/stand-in\n  api_base: {server.url}"
        project.write("evals/shop.eval.yaml", re.sub(r"model: \S+", local, spec))
        finished = project.run()
    assert (finished.code, finished.suite["calls"]["judge"]) == (0, 18), finished.output
