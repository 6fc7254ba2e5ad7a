"""Where an HTTP agent's requests go: the spec's url and headers, with ${VAR} filled in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from evalkit import __version__
from evalkit.errors import EvalkitError, MissingSecret
from evalkit.masking import treat_as_secret
from evalkit.spec.sections import HttpSpec
from evalkit.spec.suite import Suite

_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_DEFAULT_HEADERS = {"content-type": "application/json", "user-agent": f"evalkit/{__version__}"}


@dataclass(frozen=True, repr=False)
class Endpoint:
    url: str
    headers: dict[str, str]  # names in lower case
    key_variables: list[str]  # those to name when the endpoint answers 401


def resolve_endpoint(suite: Suite, spec: HttpSpec, environment: Mapping[str, str]) -> Endpoint:
    def fill(text: str, *keys: str) -> str:
        where = suite.where("agent", "http", *keys)
        if "{{" in text or "${" in _VARIABLE.sub("", text):
            raise EvalkitError(
                f"{where}: only ${{NAME}} is filled in here, from the environment. "
                "Placeholders over the row belong in `body`."
            )
        for name in _VARIABLE.findall(text):
            # A fork's pull request gets its secrets as empty text.
            if not environment.get(name, "").strip():
                raise MissingSecret(f"{where}: {name} is not set. Set it in the environment.")
            treat_as_secret(name)
        filled = _VARIABLE.sub(lambda match: environment[match[1]].strip(), text).strip()
        if _CONTROL.search(filled):
            raise EvalkitError(f"{where}: the value holds a line break or a control character. Remove it.")
        return filled

    url = fill(spec.url, "url")
    if not _is_web_address(url):
        raise EvalkitError(
            f"{suite.where('agent', 'http', 'url')}: '{spec.url}' is not a URL. "
            "Write it as http://host:port/path or https://host/path."
        )
    headers = dict(_DEFAULT_HEADERS)
    for name, value in spec.headers.items():
        if not _HEADER_NAME.fullmatch(name):
            where = suite.where("agent", "http", "headers", name)
            raise EvalkitError(
                f"{where}: '{name}' cannot be the name of a header. Use letters, digits and -."
            )
        headers[name.lower()] = fill(value, "headers", name)
    variables = _VARIABLE.findall(" ".join(spec.headers.values())) or _VARIABLE.findall(spec.url)
    return Endpoint(url, headers, list(dict.fromkeys(variables)))


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
