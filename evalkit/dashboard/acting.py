"""The requests that change something: signing in, uploads, imports and the Run button."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from evalkit.dashboard.guard import COOKIE, refuse_other_sites
from evalkit.dashboard.keys import SESSION_SECONDS, Keys
from evalkit.dashboard.repository import Repository
from evalkit.dashboard.store import Store
from evalkit.dashboard.wire import answer, form_of, limited

_IMPORTED_AT_A_CLICK = 25


class _Empty(Struct):
    pass


class _SignIn(Struct):
    key: str


class _Dispatch(Struct):
    ref: Annotated[str, Meta(max_length=255)] = ""


@dataclass(frozen=True)
class Acting:
    store: Store
    keys: Keys
    max_upload_bytes: int
    repository: Repository | None
    workflow: str

    def session(self, request: Request) -> Response:
        key = request.state.key
        repository = self.repository and {"name": self.repository.name, "workflow": self.workflow}
        return answer({"name": key.name, "may_run": key.may("run"), "repository": repository})

    def upload_key(self, request: Request) -> Response:
        return answer({"name": request.state.key.name})

    async def sign_in(self, request: Request) -> Response:
        refuse_other_sites(request)
        secret = (await form_of(request, _SignIn)).key.strip()
        key = await run_in_threadpool(self.keys.find, secret)
        if key is None:
            raise HTTPException(401, "The key is unknown or revoked.")
        if not key.may("read"):
            raise HTTPException(403, "That is an upload key, which cannot read. Ask for a read key.")
        token = await run_in_threadpool(self.keys.open_session, secret)
        # The browser's word for it holds behind any proxy.
        is_https = request.headers.get("origin", str(request.url)).startswith("https:")
        response = answer({"name": key.name})
        response.set_cookie(COOKIE, token, SESSION_SECONDS, secure=is_https, httponly=True, samesite="strict")
        return response

    def sign_out(self, request: Request) -> Response:
        refuse_other_sites(request)
        self.keys.close_session(request.cookies.get(COOKIE, ""))
        response = answer({})
        response.delete_cookie(COOKIE)
        return response

    async def upload(self, request: Request) -> Response:
        with self.store.scratch() as scratch:
            with (scratch / "run.zip").open("wb") as file:
                async for chunk in limited(request, self.max_upload_bytes):
                    file.write(chunk)
            name, is_new = await run_in_threadpool(self.store.receive, scratch / "run.zip", "upload")
        return answer({"name": name, "stored": is_new}, 201 if is_new else 200)

    async def dispatch(self, request: Request) -> Response:
        ref = (await form_of(request, _Dispatch)).ref.strip()
        ref = await run_in_threadpool(self._repository().dispatch, self.workflow, ref)
        return answer({"message": f"GitHub is starting {self.workflow} on {ref}."})

    async def import_artifacts(self, request: Request) -> Response:
        await form_of(request, _Empty)
        work = self._repository().import_artifacts
        return answer({"message": str(await run_in_threadpool(work, self.store, _IMPORTED_AT_A_CLICK))})

    def _repository(self) -> Repository:
        if self.repository is None:
            raise HTTPException(409, "Start the dashboard with --repository owner/name.")
        return self.repository
