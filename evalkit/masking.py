"""Keeps the values of secret environment variables out of everything written or printed."""

import json
import os
import re
from functools import cache
from urllib.parse import quote

MASK = "***"
# Shorter values are settings such as MAX_TOKENS=4096; masking those would garble every report.
MIN_SECRET_LENGTH = 8
_SECRET_NAME = re.compile(
    r"(KEYS?|TOKENS?|SECRETS?|PASSWORDS?|PASSWD|CREDENTIALS?)(?![A-Z])|(^|[_-])(PAT|PASS)$", re.IGNORECASE
)
_named_by_specs: set[str] = set()


def treat_as_secret(variable: str) -> None:
    """For a variable that a spec uses as a key, whatever it is called."""
    _named_by_specs.add(variable)
    secrets.cache_clear()


@cache
def secrets() -> tuple[str, ...]:
    """Each secret as it may be echoed: plain, JSON-escaped or URL-encoded. Longest first."""
    forms: set[str] = set()
    for name, raw in os.environ.items():
        value = raw.strip()
        if len(value) >= MIN_SECRET_LENGTH and (name in _named_by_specs or _SECRET_NAME.search(name)):
            escaped = (json.dumps(value, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False))
            forms.update((value, *escaped, quote(value, safe="", errors="replace")))
    return tuple(sorted(forms, key=len, reverse=True))


def mask(text: str) -> str:
    for secret in secrets():
        text = text.replace(secret, MASK)
    return text
