"""A local GitHub: one repository, its REST API, the artifact service and blob storage."""

from tests.support.github.artifacts import ArtifactService, Blobs, runtime_token
from tests.support.github.loopback import Loopback
from tests.support.github.rest import Rest
from tests.support.github.state import ACTIONS_BOT, REPOSITORY, State


class GitHubServer(State):
    repository = REPOSITORY["full_name"]
    token = "ghs_local_read_and_write"
    read_only_token = "ghs_local_read_only"

    def __init__(self):
        super().__init__()
        self.login = ACTIONS_BOT  # whose token it is
        self.denied = set()  # permissions that the workflow does not grant, such as "actions: read"
        self.dispatches = []  # (workflow, ref)
        self.runtime_tokens = set()
        self.blobs = Blobs()
        self.artifact_service = ArtifactService(self)

    def __enter__(self):
        # Three origins, as on GitHub: a token that is meant for one must not reach another.
        self.api = Loopback(Rest(self).routes())
        self.results = Loopback(self.artifact_service.routes())
        self.storage = Loopback(self.blobs.routes())
        self.api_url, self.blobs.url = self.api.url, self.storage.url
        return self

    def __exit__(self, *_):
        for server in (self.api, self.results, self.storage):
            server.close()

    def runtime_variables(self, run):
        """What the runner gives a new job of `run` for uploading."""
        token = runtime_token(run)
        self.runtime_tokens.add(token)
        return {"ACTIONS_RUNTIME_TOKEN": token, "ACTIONS_RESULTS_URL": f"{self.results.url}/"}
