"""A user's project in a temporary folder, driven through the real command line."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

REPOSITORY = Path(__file__).parents[2]
_MEASURING = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@dataclass
class Finished:
    code: int
    stdout: str
    stderr: str
    folder: Path | None = None

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def summary(self):
        return json.loads(self.read("summary.json"))

    @property
    def suite(self):
        (suite,) = self.summary["suites"]
        return suite

    @property
    def rows(self):
        return {row["id"]: row for row in self.suite["rows"]}

    @property
    def samples(self):
        return read_jsonl(self.folder / "samples.jsonl")

    def read(self, name):
        assert (self.folder / name).exists(), self.output
        return (self.folder / name).read_text()


class Project:
    def __init__(self, root):
        self.root = root
        self.env = {}
        self._runs = 0
        root.mkdir(parents=True)

    def write(self, name, content):
        """Text is dedented, bytes are kept, and a list becomes JSONL."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(item) + "\n" for item in content)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return path

    def suite(self, agent=None, rows=None, name="demo", **spec):
        """Writes evals/<name>.eval.yaml. `agent` is the source of `answer`, or the spec's mapping."""
        if not isinstance(agent, dict):
            self.write(f"evals/{name}_agent.py", agent or "def answer(text):\n    return text\n")
            agent = {"python": f"{name}_agent.py:answer"}
        if "dataset" not in spec:
            self.write(f"evals/{name}.jsonl", [{"id": "a", "input": "hello"}] if rows is None else rows)
        spec = {"agent": agent, "dataset": f"{name}.jsonl", "assertions": [{"not_empty": True}], **spec}
        return self.write(f"evals/{name}.eval.yaml", json.dumps(spec, indent=2))

    def start(self, *args, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "evalkit", *map(str, args)],
            cwd=self.root,
            env={**os.environ, **self.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def evalkit(self, *args, timeout=180, **options):
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert "evalkit/cli/__init__.py" not in stderr, f"a traceback of our own:\n{stderr}"
        return Finished(process.returncode, stdout, stderr)

    def run(self, *args, out=None, **options):
        """`evalkit run` into a folder of its own."""
        self._runs += 1
        folder = self.root / (out or f"run-{self._runs}")
        finished = self.evalkit("run", "--out", folder, *args, **options)
        finished.folder = folder
        return finished

    def measured(self, *args):
        """Exit code and peak MiB of `evalkit run`. A child of the test's process would inherit its peak."""
        command = [sys.executable, "-c", _MEASURING, sys.executable, "-m", "evalkit", "run", *args]
        code, peak = subprocess.check_output(command, cwd=self.root, env={**os.environ, **self.env}).split()
        return int(code), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def numbered_rows(count, **fields):
    return [{"id": f"r{n}", "input": f"question {n}", **fields} for n in range(count)]


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())
