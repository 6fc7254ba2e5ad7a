"""The REST endpoints that evalkit uses."""

import io
import random
import tarfile
from urllib.parse import urlencode

from tests.support.github.loopback import Reply
from tests.support.github.state import REPOSITORY

_NOT_FOUND = Reply(404, {"message": "Not Found"})
_MAX_FILTERED_RUNS = 1000


def run_json(run):
    return {
        "id": run.id,
        "event": run.event,
        "path": f".github/workflows/{run.workflow}",
        "head_branch": run.head_branch,
        "head_sha": run.head_sha,
        "head_repository": run.head_repository,
        "run_attempt": run.attempt,
        "conclusion": run.conclusion,
        "created_at": run.created,
        "html_url": f"http://github.localhost/{REPOSITORY['full_name']}/actions/runs/{run.id}",
        "pull_requests": [],
    }


def pull_json(pull):
    return {
        "number": pull.number,
        "user": {"login": pull.author},
        "base": {"ref": pull.base, "sha": pull.base_sha, "repo": REPOSITORY},
        "head": {"ref": pull.head, "sha": pull.head_sha, "repo": pull.head_repository},
    }


def _artifact_json(artifact):
    run = artifact.run
    return {
        "id": artifact.id,
        "name": artifact.name,
        "size_in_bytes": len(artifact.content),
        "expired": artifact.expired,
        "created_at": artifact.created,
        "digest": artifact.digest,
        "workflow_run": {
            "id": run.id,
            "repository_id": REPOSITORY["id"],
            "head_repository_id": run.head_repository["id"],
            "head_branch": run.head_branch,
            "head_sha": run.head_sha,
        },
    }


def _shuffled(items):
    """The order of runs and artifacts is not documented, so nothing may rely on it."""
    return random.Random(0).sample(items, len(items))


def _found(mapping, key):
    if key not in mapping:
        raise _NOT_FOUND
    return mapping[key]


class Rest:
    def __init__(self, hub):
        self.hub = hub

    def routes(self):
        table = [
            ("GET", "", "contents: read", lambda _: REPOSITORY),
            ("GET", r"/actions(?:/runs/(\d+))?/artifacts", "actions: read", self.artifacts),
            ("GET", r"/actions/artifacts/(\d+)/zip", "actions: read", self.artifact_zip),
            ("GET", r"/actions(?:/workflows/([^/]+))?/runs", "actions: read", self.runs),
            ("GET", r"/actions/runs/(\d+)", "actions: read", self.run),
            ("POST", r"/actions/workflows/([^/]+)/dispatches", "actions: write", self.dispatch),
            ("GET", r"/commits", "contents: read", self.history),
            ("GET", r"/commits/(\w+)", "contents: read", self.commit),
            ("GET", r"/compare/(.+)\.\.\.(.+)", "contents: read", self.compare),
            ("GET", r"/tarball/(\w+)", "contents: read", self.tarball),
            ("GET", r"/pulls", "pull-requests: read", self.pulls),
            ("GET", r"/pulls/(\d+)", "pull-requests: read", self.pull),
            ("GET", r"/issues/(\d+)/comments", "pull-requests: read", self.comments),
            ("POST", r"/issues/(\d+)/comments", "pull-requests: write", self.add_comment),
            ("PATCH", r"/issues/comments/(\d+)", "pull-requests: write", self.edit_comment),
        ]
        prefix = f"/repos/{REPOSITORY['full_name']}"
        routes = [(method, prefix + path, self._guard(needs, call)) for method, path, needs, call in table]
        return [*routes, ("POST", "/graphql", lambda _: {"data": {"viewer": {"login": self.hub.login}}})]

    def _guard(self, permission, handler):
        def guarded(request, *groups):
            if request.bearer not in (self.hub.token, self.hub.read_only_token):
                return Reply(401, {"message": "Bad credentials"})
            read_only = request.bearer == self.hub.read_only_token
            if permission in self.hub.denied or (read_only and permission.endswith("write")):
                return Reply(403, {"message": "Resource not accessible by integration"})
            return handler(request, *groups)

        return guarded

    def _page(self, request, items, as_json, key=None):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        shown = [as_json(item) for item in items[(page - 1) * size : page * size]]
        following = f"{self.hub.api_url}{request.path}?{urlencode({**request.query, 'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return Reply(200, {"total_count": len(items), key: shown} if key else shown, headers)

    def artifacts(self, request, run):
        name = request.query.get("name")
        found = [
            a for a in self.hub.artifacts.values() if name in (None, a.name) and run in (None, str(a.run.id))
        ]
        return self._page(request, _shuffled(found), _artifact_json, "artifacts")

    def artifact_zip(self, _request, artifact_id):
        artifact = _found(self.hub.artifacts, int(artifact_id))
        if artifact.expired:
            return Reply(410, {"message": "Artifact has expired"})
        return Reply(302, headers={"Location": self.hub.blobs.share(artifact.content)})

    def runs(self, request, workflow):
        query = request.query
        if workflow and not any(run.workflow == workflow for run in self.hub.runs.values()):
            raise _NOT_FOUND
        found = [
            run
            for run in self.hub.runs.values()
            if workflow in (None, run.workflow)
            and query.get("branch") in (None, run.head_branch)
            and query.get("head_sha") in (None, run.head_sha)
            and run.created >= query.get("created", "").removeprefix(">=")
        ]
        return self._page(request, _shuffled(found[-_MAX_FILTERED_RUNS:]), run_json, "workflow_runs")

    def run(self, _request, run_id):
        return run_json(_found(self.hub.runs, int(run_id)))

    def dispatch(self, request, workflow):
        self.hub.dispatches.append((workflow, request.json["ref"]))
        return Reply(204)

    def commit(self, _request, sha):
        commit = _found(self.hub.commits, sha)
        parents = [{"sha": parent} for parent in commit.parents]
        return {"sha": sha, "parents": parents, "commit": {"committer": {"date": commit.date}}}

    def history(self, request):
        tip = _found(self.hub.commits, request.query["sha"])
        return self._page(request, self.hub.ancestors(tip.sha), lambda sha: self.commit(request, sha))

    def compare(self, _request, *refs):
        base, head = (_found(self.hub.commits, self.hub.branches.get(ref, ref)).sha for ref in refs)
        return {"merge_base_commit": {"sha": self.hub.merge_base(base, head)}}

    def tarball(self, _request, sha):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz", pax_headers={"comment": sha}) as archive:
            for path, content in _found(self.hub.commits, sha).files.items():
                entry = tarfile.TarInfo(f"acme-bot-{sha[:7]}/{path}")
                if isinstance(content, bytes):
                    entry.size = len(content)
                    archive.addfile(entry, io.BytesIO(content))
                else:
                    entry.type, entry.linkname = tarfile.SYMTYPE, str(content)
                    archive.addfile(entry)
        return Reply(302, headers={"Location": self.hub.blobs.share(packed.getvalue())})

    def pulls(self, request):
        owner, _, branch = request.query["head"].partition(":")
        found = [
            pull
            for pull in self.hub.pulls.values()
            if pull.head == branch and pull.head_repository["full_name"].startswith(f"{owner}/")
        ]
        return self._page(request, found, pull_json)

    def pull(self, _request, number):
        return pull_json(_found(self.hub.pulls, int(number)))

    def comments(self, request, number):
        return self._page(request, _found(self.hub.pulls, int(number)).comments, dict)

    def add_comment(self, request, number):
        pull = _found(self.hub.pulls, int(number))
        return Reply(201, self.hub.add_comment(pull, self._body(request), self.hub.login))

    def edit_comment(self, request, comment_id):
        every = {comment["id"]: comment for pull in self.hub.pulls.values() for comment in pull.comments}
        comment = _found(every, int(comment_id))
        comment["body"] = self._body(request)
        return comment

    def _body(self, request):
        if len(body := request.json["body"]) > 65536:
            raise Reply(422, {"message": "Validation Failed"})
        return body
