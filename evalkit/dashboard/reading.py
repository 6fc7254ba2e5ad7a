"""The requests that read: one for each page."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from evalkit.dashboard import history, row_history
from evalkit.dashboard.database import Record
from evalkit.dashboard.local import LocalRuns
from evalkit.dashboard.store import Store, naming
from evalkit.dashboard.wire import answer, query_of
from evalkit.runs.run import Run

Small = Annotated[int, Meta(ge=0, le=1_000_000)]


class _Query(Struct):
    branch: str | None = None
    days: Small | None = None
    search: str = ""
    verdict: str = ""
    page: Small = 0
    baseline: str | None = None
    suite: Small = 0
    row: str | None = None


class Reading:
    def __init__(self, store: Store, local: LocalRuns) -> None:
        self._store = store
        self._database = store.database
        self._local = local

    def overview(self, request: Request) -> Response:
        self._local.sync()
        scope = self._scope(request)
        suites = [
            {**suite, "points": history.points(self._database, suite["key"], scope)}
            for suite in history.suites(self._database)
        ]
        return self._scoped(scope, {"suites": suites})

    def suite(self, request: Request) -> Response:
        self._local.sync()
        suite, scope = self._suite(request), self._scope(request)
        rows = row_history.notable_rows(self._database, suite["key"], scope)
        points = history.points(self._database, suite["key"], scope)
        return self._scoped(scope, {**suite, **rows, "points": points})

    def row(self, request: Request) -> Response:
        self._local.sync()
        suite, scope = self._suite(request), self._scope(request)
        row = row_history.results(self._database, suite["key"], query_of(request, _Query).row or "", scope)
        if row is None:
            raise HTTPException(404, "No stored run of this suite has that row.")
        return self._scoped(scope, {**row, "suite": suite})

    def runs(self, request: Request) -> Response:
        self._local.sync()
        query = query_of(request, _Query)
        scope = history.Scope(query.branch or history.ALL_BRANCHES, query.days)
        page = history.runs(self._database, scope, query.search.strip(), query.verdict, query.page)
        return self._scoped(scope, page)

    def run(self, request: Request) -> Response:
        """What the page around a report needs: its suites' keys, and the run before it on its branch."""
        key, _ = self._find(request.path_params["name"])
        query = "SELECT suites.key, label FROM points JOIN suites ON suites.key = suite WHERE run = ?"
        previous = history.previous_run(self._database, key)
        return answer({"suites": self._database.all(query, key), "previous": previous})

    def report(self, request: Request) -> Response:
        """A run, or with `baseline` a comparison. With `row`, only that row, whole."""
        query = query_of(request, _Query)
        name = request.path_params["name"]
        key, folder = self._find(name)
        views = self._store.views
        if query.baseline:
            baseline = self._find(query.baseline)
            with naming({folder: f"Run {name}", baseline[1]: f"Run {query.baseline}"}):
                view, folder = views.of_comparison(baseline, (key, folder))
        else:
            view = views.of_run(key, Run.open(folder))
        if query.row is not None:
            return Response(views.whole_row(view, folder, query.suite, query.row), media_type="text/plain")
        return FileResponse(view, media_type="text/plain", headers={"Content-Encoding": "gzip"})

    def _find(self, name: str) -> tuple[int, Path]:
        self._local.sync()
        if found := self._store.find(name):
            return found
        raise HTTPException(404, "No stored run has that id.")

    def _suite(self, request: Request) -> Record:
        for suite in history.suites(self._database):
            if suite["key"] == request.path_params["key"]:
                return suite
        raise HTTPException(404, "No stored run has that suite.")

    def _scope(self, request: Request) -> history.Scope:
        query = query_of(request, _Query)
        return history.Scope(query.branch or history.trunk(self._database), query.days)

    def _scoped(self, scope: history.Scope, page: Record) -> Response:
        return answer({**page, "branch": scope.branch, "branches": history.branches(self._database)})
