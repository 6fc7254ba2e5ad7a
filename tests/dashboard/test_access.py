"""Sign-in, keys, and requests from other sites."""

import httpx
import pytest

from tests.support.dashboard import bearer, local_run, new_key, stored_bytes

pytestmark = pytest.mark.xdist_group("access")
READING = ["session", "suites", "suites/1", "suites/1/row?row=a", "runs", "runs/a", "runs/a/report"]


@pytest.fixture
def visitor(team):
    """Has cookies of its own."""
    with httpx.Client(base_url=team.url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("path", READING)
def test_reading_needs_a_key_that_may_read(team, visitor, path):
    assert visitor.get(f"/api/{path}").status_code == 401
    assert visitor.get(f"/api/{path}", headers=bearer(team.keys["upload"])).status_code == 403
    assert visitor.get(f"/api/{path}", headers=bearer(team.keys["read"])).status_code in (200, 404)


@pytest.mark.parametrize(("path", "role"), [("runs", "upload"), ("dispatch", "run"), ("import", "run")])
def test_each_change_needs_its_role(team, path, role):
    statuses = {
        other: team.http.post(f"/api/{path}", json={}, headers=bearer(team.keys.get(other))).status_code
        for other in (None, *team.keys)
    }
    assert statuses.pop(role) not in (401, 403)
    assert statuses.pop(None) == 401
    assert set(statuses.values()) == {403}


def test_an_upload_key_cannot_sign_in(team, visitor):
    assert visitor.post("/api/session", json={"key": team.keys["upload"]}).status_code == 403
    assert visitor.get("/api/runs").status_code == 401


def test_signing_out_ends_the_session_on_the_server(team, visitor):
    cookie = visitor.post("/api/session", json={"key": team.keys["read"]}).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    kept = {"Cookie": cookie.partition(";")[0]}
    assert team.http.get("/api/runs", headers=kept).status_code == 200
    visitor.delete("/api/session")
    assert team.http.get("/api/runs", headers=kept).status_code == 401


def test_keys_and_sessions_are_stored_only_as_hashes(team, visitor):
    visitor.post("/api/session", json={"key": team.keys["run"]})
    on_disk = stored_bytes(team.project)
    assert not any(
        secret.encode() in on_disk for secret in [*team.keys.values(), visitor.cookies["evalkit_session"]]
    )


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_refused_even_with_a_session(team, visitor, headers):
    visitor.post("/api/session", json={"key": team.keys["run"]})
    for method, path in ("POST", "dispatch"), ("POST", "import"), ("POST", "session"), ("DELETE", "session"):
        assert "other sites" in visitor.request(method, f"/api/{path}", json={}, headers=headers).text
    assert visitor.post("/api/dispatch", data={"ref": "main"}).status_code == 415


def test_revoking_the_last_key_ends_its_sessions_and_opens_nothing(project, dashboard):
    key = new_key(project, "read", "laptop")
    dashboard.http.post("/api/session", json={"key": key})
    assert dashboard.get("/api/runs").status_code == 200
    assert project.evalkit("dashboard", "keys", "revoke", "laptop").code == 0
    assert dashboard.get("/api/runs").status_code == dashboard.get("/api/runs", key).status_code == 401
    assert "revoked" in project.evalkit("dashboard", "keys", "list").stdout


def test_without_sign_in_only_this_machine_is_answered(project, dashboard):
    local_run(project, "private")
    assert dashboard.url.startswith("http://127.0.0.1:")
    assert "private" in dashboard.http.get("/api/runs", headers={"Host": "localhost:9000"}).text
    for headers in (
        {"Host": "rebound.invalid"},
        {"Host": "localhost.rebound.invalid"},
        {"Host": "["},
        {"X-Forwarded-For": "a"},
    ):
        assert dashboard.http.get("/api/runs", headers=headers).status_code in (400, 403)
    assert dashboard.upload(b"", None).status_code == 401
    assert dashboard.get("/api/runs", new_key(project, "upload")).status_code == 403


def test_another_address_is_refused_without_sign_in(project):
    new_key(project, "upload")
    finished = project.evalkit("dashboard", "--host", "0.0.0.0", "--port", 0, timeout=30)
    assert finished.code == 2
    assert "keys create NAME --role read" in finished.stderr


def test_pages_carry_a_strict_policy_and_only_assets_are_served(team):
    policy = team.get("/").headers["content-security-policy"]
    assert "script-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy
    assert team.get("/static/main.js").status_code == 200
    assert team.get("/static/%2e%2e/keys.py").status_code == 404
