"""The artifact service and its blob storage."""

import base64
import hashlib
import json
import re
import uuid
from xml.etree import ElementTree

from tests.support.github.loopback import Reply

_SIGNATURE = "c2ln+bmVk/cw=="


def runtime_token(run):
    """An unsigned JWT for a new job of this run."""
    claims = {"scp": f"Actions.ExampleScope Actions.Results:{run.backend_id}:{uuid.uuid4()}"}
    parts = (json.dumps(part).encode() for part in ({"alg": "none", "typ": "JWT"}, claims))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts) + ".unsigned"


class Blobs:
    def __init__(self):
        self.url = None
        self._contents, self._blocks = {}, {}

    def routes(self):
        path = r"/account/container/([\w-]+)\.zip"
        return [("GET", path, self._get), ("PUT", path, self._put)]

    def share(self, content=None):
        key = str(uuid.uuid4())
        self._contents[key] = content
        return f"{self.url}/account/container/{key}.zip?sig=c2ln%2BbmVk%2Fcw%3D%3D"

    def content(self, url):
        return self._contents[re.search(r"([\w-]+)\.zip", url)[1]]

    def _check(self, request):
        if request.headers["Authorization"] or request.query.get("sig") != _SIGNATURE:
            raise Reply(403, b"<Error><Code>AuthenticationFailed</Code></Error>")

    def _get(self, request, key):
        self._check(request)
        return Reply(200, self._contents[key], {"Content-Type": "application/zip"})

    def _put(self, request, key):
        self._check(request)
        if request.query.get("comp") == "block":
            base64.b64decode(request.query["blockid"], validate=True)
            self._blocks[key, request.query["blockid"]] = request.body
            return Reply(201)
        ids = [element.text for element in ElementTree.fromstring(request.body).iter("Latest")]
        if request.query.get("comp") != "blocklist" or len(set(map(len, ids))) > 1:
            return Reply(400)
        self._contents[key] = b"".join(self._blocks.pop((key, block)) for block in ids)
        return Reply(201)


class ArtifactService:
    def __init__(self, hub):
        self.hub = hub
        self.camel_case = False
        self._uploads = {}

    def routes(self):
        return [("POST", r"/twirp/github\.actions\.results\.api\.v1\.ArtifactService/(\w+)", self._call)]

    def _call(self, request, method):
        fields = request.json
        run = next(
            (r for r in self.hub.runs.values() if r.backend_id == fields["workflow_run_backend_id"]), None
        )
        if run is None or request.bearer not in self.hub.runtime_tokens:
            return Reply(401, {"code": "unauthenticated", "msg": "invalid token"})
        methods = {
            "CreateArtifact": self._create,
            "FinalizeArtifact": self._finalize,
            "ListArtifacts": self._list,
            "GetSignedArtifactURL": self._sign,
            "DeleteArtifact": self._delete,
        }
        answer = json.dumps(methods[method](run, fields))
        if self.camel_case:
            answer = re.sub(r'_(\w)(?=\w*":)', lambda found: found[1].upper(), answer)
        return json.loads(answer)

    def _create(self, run, fields):
        name = fields["name"]
        if re.search(r'["<>:|*?\\/\r\n]', name) or (fields["version"] >= 7 and not fields.get("mime_type")):
            raise Reply(400, {"code": "invalid_argument", "msg": "invalid name or mime_type"})
        if any(artifact.name == name for artifact in self.hub.artifacts_of(run)):
            raise Reply(409, {"code": "already_exists", "msg": "an artifact with this name already exists"})
        self._uploads[run.id, name] = self.hub.blobs.share()
        return {"ok": True, "signed_upload_url": self._uploads[run.id, name]}

    def _finalize(self, run, fields):
        content = self.hub.blobs.content(self._uploads.pop((run.id, fields["name"])))
        if (fields["size"], fields["hash"]) != (
            str(len(content)),
            f"sha256:{hashlib.sha256(content).hexdigest()}",
        ):
            raise Reply(400, {"code": "invalid_argument", "msg": "size or hash does not match"})
        job = fields["workflow_job_run_backend_id"]
        return {
            "ok": True,
            "artifact_id": str(self.hub.add_artifact(fields["name"], content, run, job_backend_id=job).id),
        }

    def _list(self, run, fields):
        listed = [
            {
                "workflow_run_backend_id": run.backend_id,
                "workflow_job_run_backend_id": artifact.job_backend_id,
                "database_id": str(artifact.id),
                "name": artifact.name,
                "size": str(len(artifact.content)),
                "created_at": artifact.created,
                "digest": artifact.digest,
            }
            for artifact in self.hub.artifacts_of(run)
            if fields.get("name_filter") in (None, artifact.name)
            and fields.get("id_filter") in (None, str(artifact.id))
        ]
        return {"artifacts": listed} if listed else {}

    def _sign(self, run, fields):
        return {"signed_url": self.hub.blobs.share(self._named(run, fields).content)}

    def _delete(self, run, fields):
        return {"ok": True, "artifact_id": str(self.hub.artifacts.pop(self._named(run, fields).id).id)}

    def _named(self, run, fields):
        """By the ids of the job that uploaded it, not those of the job that asks."""
        for artifact in self.hub.artifacts_of(run):
            if (artifact.name, artifact.job_backend_id) == (
                fields["name"],
                fields["workflow_job_run_backend_id"],
            ):
                return artifact
        raise Reply(404, {"code": "not_found", "msg": "artifact not found"})
