"""Plays GitHub's runner: checks out a commit and starts the action, as a process or in the image."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import yaml

from tests.support.github.rest import pull_json, run_json
from tests.support.github.state import REPOSITORY, WORKFLOW, WorkflowRun
from tests.support.project import REPOSITORY as CHECKOUT
from tests.support.project import Finished

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
# The runner's user, where the tests may give files away.
OWNER = 1001 if os.geteuid() == 0 else os.geteuid()
_MOUNTS = ("workspace", "home", "workflow", "file_commands", "runner_temp")


@dataclass
class Trigger:
    """A workflow run, and what its jobs are told."""

    run: WorkflowRun
    sha: str
    ref: str
    payload: dict = field(default_factory=dict)
    actor: str = "developer"
    read_only: bool = False


def push(hub, changes=None, branch="main", workflow=WORKFLOW, **payload):
    before = hub.branches.get(branch, "0" * 40)
    sha = hub.commit(changes, branch)
    run = hub.add_run("push", branch, sha, workflow=workflow)
    return Trigger(run, sha, f"refs/heads/{branch}", {"before": before, "after": sha, **payload})


def pull_request(hub, pull, event="pull_request", workflow=WORKFLOW):
    run = hub.add_run(
        event, pull.head, pull.head_sha, head_repository=pull.head_repository, workflow=workflow
    )
    payload = {"number": pull.number, "pull_request": pull_json(pull)}
    if event == "pull_request_target":
        return Trigger(run, hub.branches[pull.base], f"refs/heads/{pull.base}", payload)
    merged = hub.merge(hub.branches[pull.base], pull.head_sha)
    read_only = pull.head_repository != REPOSITORY or pull.author == "dependabot[bot]"
    return Trigger(run, merged, f"refs/pull/{pull.number}/merge", payload, pull.author, read_only)


def merge_group(hub, pull, on=None):
    base, branch = on or hub.branches[pull.base], f"gh-readonly-queue/{pull.base}/pr-{pull.number}"
    sha, ref = hub.merge(base, pull.head_sha), f"refs/heads/{branch}"
    group = {"head_sha": sha, "head_ref": ref, "base_sha": base, "base_ref": f"refs/heads/{pull.base}"}
    return Trigger(hub.add_run("merge_group", branch, sha), sha, ref, {"merge_group": group})


def dispatch(hub, branch="main", event="workflow_dispatch"):
    return Trigger(hub.add_run(event, branch), hub.branches[branch], f"refs/heads/{branch}")


def workflow_run(hub, finished, conclusion):
    finished.run.conclusion = conclusion
    run = hub.add_run("workflow_run", workflow="comment.yml")
    return Trigger(run, run.head_sha, "refs/heads/main", {"workflow_run": run_json(finished.run)})


@dataclass
class Step(Finished):
    home: Path = None  # of the mounts
    rest_calls: int = 0

    @property
    def workspace(self):
        return self.home / "workspace"

    @property
    def step_summary(self):
        return (self.home / "file_commands/summary").read_text()

    @property
    def outputs(self):
        text = (self.home / "file_commands/output").read_text()
        return {
            name: value for name, _, value in re.findall(r"^([\w-]+)<<(\w+)\n(.*?)\n\2$", text, re.M | re.S)
        }

    @property
    def commands(self):
        """Every line that the runner would obey."""
        lines = re.split(r"[\r\n]", self.stdout + "\n" + self.stderr)
        return [line for line in lines if line.lstrip().startswith("::") or "##[" in line]

    @property
    def warnings(self):
        return "\n".join(line for line in self.commands if line.startswith("::warning"))


class Runner:
    def __init__(self, hub, folder, engine=None, image=None):
        self.hub, self._folder, self._engine, self._image = hub, folder, engine, image

    def __call__(self, trigger, expect=None, home=None, env=None, arguments=(), **inputs):
        """One step. `inputs` have underscores for hyphens; `home` continues the job of an earlier step."""
        home = home or self.check_out(trigger.sha)
        calls = len(self.hub.api.requests)
        with self.start(trigger, home, env, arguments, **inputs) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        folder = home / "workspace" / inputs.get("working_directory", "") / "evalkit-results"
        step = Step(process.returncode, stdout, stderr, folder, home, len(self.hub.api.requests) - calls)
        assert expect in (None, step.code), step.output
        assert "evalkit itself failed" not in step.output, step.output
        return step

    def check_out(self, sha, into=""):
        """A new job. `into` is the checkout step's `path`; with no `sha` the job has no such step."""
        home = Path(tempfile.mkdtemp(prefix="job-", dir=self._folder))
        for mount in _MOUNTS:
            (home / mount).mkdir()
        files = {**self.hub.commits[sha].files, ".git/HEAD": f"{sha}\n".encode()} if sha else {}
        for name, content in files.items():
            (path := home / "workspace" / into / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, PurePath):
                path.symlink_to(content)
            else:
                path.write_bytes(content)
        for path in home.rglob("*"):
            os.lchown(path, OWNER, -1)
        return home

    def start(self, trigger, home, env=None, arguments=(), **inputs):
        """In `env`, `{workspace}` is that folder as the action sees it, and None removes a variable."""
        (home / "workflow/event.json").write_text(json.dumps({"repository": REPOSITORY, **trigger.payload}))
        for name in ("output", "summary", "env"):
            (home / "file_commands" / name).write_text("")
        seen_as = Path("/github") if self._engine else home
        variables = {**self._variables(trigger, seen_as), **(env or {})}
        if not arguments:
            variables = {**self._action_variables(trigger, inputs), **variables}
        variables = {
            name: value.replace("{workspace}", f"{seen_as}/workspace")
            for name, value in variables.items()
            if value is not None
        }
        if self._engine:
            options = [f"--volume={home / mount}:/github/{mount}" for mount in _MOUNTS]
            options += [f"--env={name}={value}" for name, value in variables.items()]
            command = self._engine.run_command("--workdir", "/github/workspace", *options, self._image)
            variables = {}
        else:
            command = [sys.executable, CHECKOUT / "entrypoint.py"]
            variables["PYTHONDONTWRITEBYTECODE"] = ""  # as in the image
        return subprocess.Popen(
            [*command, *arguments],
            cwd=home / "workspace",
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def _action_variables(self, trigger, inputs):
        given = {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        assert given.keys() <= ACTION["inputs"].keys()
        values = {name: declared["default"] for name, declared in ACTION["inputs"].items()}
        values["github-token"] = self.hub.read_only_token if trigger.read_only else self.hub.token
        variables = {f"INPUT_{name.upper()}": value for name, value in {**values, **given}.items()}
        return {**variables, **self.hub.runtime_variables(trigger.run)}

    def _variables(self, trigger, mounts):
        name = REPOSITORY["full_name"]
        return {
            "CI": "true",
            "HOME": f"{mounts}/home",
            "RUNNER_TEMP": f"{mounts}/runner_temp",
            "UV_PYTHON_DOWNLOADS": "never",
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTOR": trigger.actor,
            "GITHUB_API_URL": self.hub.api_url,
            "GITHUB_SERVER_URL": "http://github.localhost",
            "GITHUB_EVENT_NAME": trigger.run.event,
            "GITHUB_EVENT_PATH": f"{mounts}/workflow/event.json",
            "GITHUB_ENV": f"{mounts}/file_commands/env",
            "GITHUB_OUTPUT": f"{mounts}/file_commands/output",
            "GITHUB_STEP_SUMMARY": f"{mounts}/file_commands/summary",
            "GITHUB_REF": trigger.ref,
            "GITHUB_REPOSITORY": name,
            "GITHUB_RUN_ATTEMPT": str(trigger.run.attempt),
            "GITHUB_RUN_ID": str(trigger.run.id),
            "GITHUB_SHA": trigger.sha,
            "GITHUB_WORKFLOW_REF": f"{name}/.github/workflows/{trigger.run.workflow}@{trigger.ref}",
            "GITHUB_WORKSPACE": f"{mounts}/workspace",
        }
