"""Sends finished runs to a team's dashboard, where EVALKIT_REPORT_URL names one."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.limits import MIB
from evalkit.masking import mask
from evalkit.runs.run import Run
from evalkit.text import preview

URL, KEY, SAMPLES = "EVALKIT_REPORT_URL", "EVALKIT_REPORT_KEY", "EVALKIT_REPORT_SAMPLES"
_PAUSES = (0.5, 2.0)  # between attempts; the server stores a run once, so another attempt is safe
_RESTARTING = (502, 503, 504)


class _Unreachable(EvalkitError):
    """Worth another attempt."""


def upload_run(run: Run, warn: Callable[[str], None]) -> None:
    if run.plan.dry_run or not _is_configured():
        return
    try:
        _upload(run)
    except Exception as error:  # whatever went wrong, the verdict stands
        warn(mask(f"The run was not sent to the dashboard. {error}"))


def check_key() -> str | None:
    if not _is_configured():
        return None
    name = _request("GET", "/api/key", timeout=15).get("name")
    return f"The dashboard accepts uploads with the key '{preview(name, 80)}'."


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _is_configured() -> bool:
    return bool(_setting(URL) or _setting(KEY))


def _sends_samples() -> bool:
    value = _setting(SAMPLES).lower()
    if value in ("", "true", "yes", "on", "1"):
        return True
    if value in ("false", "no", "off", "0"):
        return False
    raise EvalkitError(f"{SAMPLES} is '{preview(value, 40)}'. Set it to true or false.")


def _upload(run: Run) -> None:
    from tempfile import TemporaryDirectory

    from evalkit.runs.archive import pack

    with TemporaryDirectory(prefix="evalkit-") as scratch:
        archive = Path(scratch, "run.zip")
        pack(run, archive, scores_only=not _sends_samples())
        timeout = 20 + 3 * archive.stat().st_size / MIB  # the server checks all of it before it answers
        for pause in (*_PAUSES, None):
            try:
                with archive.open("rb") as body:
                    _request("POST", "/api/runs", timeout=timeout, content=body)
                return
            except _Unreachable:
                if pause is None:
                    raise
                time.sleep(pause)


def _request(method: str, path: str, timeout: float, content: Any = None) -> dict[str, Any]:
    import httpx

    url, key = _setting(URL).rstrip("/"), _setting(KEY)
    if not (url and key):
        raise EvalkitError(f"{KEY if url else URL} is not set. Set both {URL} and {KEY}, or neither.")
    if not url.lower().startswith(("http://", "https://")):
        raise EvalkitError(f"{URL} must start with https:// or http://.")
    if not (key.isascii() and key.isprintable()):
        raise EvalkitError(f"{KEY} holds characters that no key has. Copy the key again.")
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/zip"}
    try:
        reply = httpx.request(
            method, url + path, headers=headers, content=content, timeout=httpx.Timeout(timeout, connect=5)
        )
    except httpx.TimeoutException:
        raise EvalkitError(f"The server at {URL} did not answer in time.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _Unreachable(f"The server at {URL} cannot be reached: {error}") from None
    try:
        answer = dict(reply.json())
    except (ValueError, TypeError):
        answer = {}
    if reply.is_success and "name" in answer:
        return answer
    cause = preview(answer.get("error") or f"Check that {URL} is an evalkit dashboard's own address.", 400)
    remedy = f" Check {KEY}." if reply.status_code in (401, 403) else ""
    failure = _Unreachable if reply.status_code in _RESTARTING else EvalkitError
    raise failure(f"The server answered {reply.status_code}. {cause}{remedy}")
