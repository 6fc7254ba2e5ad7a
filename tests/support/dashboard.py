"""A real dashboard process on loopback, and runs to give it."""

import io
import re
import threading
import time
import zipfile
from contextlib import contextmanager

import httpx

from benchmarks.dashboard_runs import write_run

DAY = 86_400
MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><b id=injected>bold</b><!-- & ]]>"


class Dashboard:
    def __init__(self, process, url):
        self.process = process
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=60, trust_env=False)

    def get(self, path, key=None, **query):
        return self.http.get(path, params=query, headers=bearer(key))

    def json(self, path, key=None, **query):
        return self.get(path, key, **query).raise_for_status().json()

    def run_names(self, key=None, **query):
        return [run["name"] for run in self.json("/api/runs", key, **query)["runs"]]

    def upload(self, content, key):
        return self.http.post("/api/runs", content=content, headers=bearer(key))


def bearer(key):
    return {"Authorization": f"Bearer {key}"} if key else {}


@contextmanager
def serving(project, *args):
    with project.start("dashboard", "--port", 0, *args) as process:
        errors = []
        reader = threading.Thread(target=lambda: errors.append(process.stderr.read()))
        reader.start()
        try:
            url = next(
                (found[0] for line in process.stdout if (found := re.search(r"http://\S+", line))), None
            )
            if url is None:
                reader.join()
                raise AssertionError(f"the dashboard did not start: {errors}")
            dashboard = Dashboard(process, url)
            with dashboard.http:
                yield dashboard
        finally:
            process.kill()
            reader.join()
        assert "Traceback" not in errors[0], errors[0]


def new_key(project, role, name=None):
    finished = project.evalkit("dashboard", "keys", "create", name or role, "--role", role)
    assert finished.code == 0, finished.output
    return finished.stdout.strip()


def simulated(folder, days_ago=0, chance=lambda row: 1, rows=3, **options):
    return write_run(folder, time.time() - days_ago * DAY, chance, rows=rows, **options).folder


def local_run(project, name, *args, **options):
    return simulated(project.root / ".evalkit" / "runs" / name, *args, **options)


def zipped(folder, changes=None):
    """`changes` maps a file's name to its content, to a function of its content, or to None to drop it."""
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    for name, change in (changes or {}).items():
        files[name] = change(files[name]) if callable(change) else change
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content)
    return buffer.getvalue()


def stored_bytes(project):
    """All that the server has on disk."""
    folder = project.root / ".evalkit" / "dashboard"
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
