"""What a schema cannot say about a spec. These run on a spec with other faults too, so they assume little."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from evalkit.errors import suggest
from evalkit.spec.scalars import described
from evalkit.spec.suite import Keys
from evalkit.spec.validation import Finding

AGENT_KINDS = ("python", "command", "http", "model", "recorded")
_OPTIONS_OF_ONE_KIND = {
    "setup": "python",
    **dict.fromkeys(("system", "prompt", "api_base", "api_key_env", "params"), "model"),
}
_FUNCTION = re.compile(r".+:[\w.]+", re.DOTALL)
_VARIABLE = re.compile(r"[^\W\d][\w.]*")


def cross_problems(spec: dict[str, Any]) -> Iterator[Finding]:
    if isinstance(agent := spec.get("agent"), dict):
        yield from _agent(agent)
    if isinstance(dataset := spec.get("dataset"), dict):
        yield from _exactly_one(dataset, "dataset", ("path", "python"))
        yield from _function(dataset, "dataset")
    for model, count in Counter(_texts(spec.get("models")).values()).items():
        if count > 1:
            yield ("models",), f"models has {described(model)} more than once. Keep one."
    variables: dict[Keys, Any] = {("env", index): name for index, name in _texts(spec.get("env")).items()}
    for section in ("agent", "judge", "embeddings"):
        if isinstance(spec.get(section), dict):
            variables[section, "api_key_env"] = spec[section].get("api_key_env")
    for keys, name in variables.items():
        if name and isinstance(name, str) and not _VARIABLE.fullmatch(name):
            # It may be the key itself, so it is not repeated.
            yield (
                keys,
                f"{keys[0] if keys[0] == 'env' else keys[1]} takes a variable's bare name, such as MY_KEY.",
            )


def _texts(value: Any) -> dict[int, str]:
    items = enumerate(value) if isinstance(value, list) else ()
    return {index: item for index, item in items if isinstance(item, str)}


def _agent(agent: dict[str, Any]) -> Iterator[Finding]:
    yield from _exactly_one(agent, "agent", AGENT_KINDS)
    yield from _function(agent, "agent")
    for option, kind in _OPTIONS_OF_ONE_KIND.items():
        if option in agent and agent.get(kind) is None and any(map(agent.get, AGENT_KINDS)):
            yield ("agent", option), f"agent.{option} goes only with agent.{kind}. Remove it."


def _exactly_one(section: dict[str, Any], name: str, kinds: tuple[str, ...]) -> Iterator[Finding]:
    given = [key for key, value in section.items() if key in kinds and value is not None]
    if len(given) > 1:
        remedy = " To try the agent on other models, list them under 'models:'." if "model" in given else ""
        yield (name, given[1]), f"{name} has {' and '.join(given)}. Keep exactly one.{remedy}"
    elif not given and not any(key not in kinds and suggest(key, kinds) for key in section):
        yield (name,), f"{name} needs one of: {', '.join(kinds)}."


def _function(section: dict[str, Any], name: str) -> Iterator[Finding]:
    entry = section.get("python")
    if entry and isinstance(entry, str) and not _FUNCTION.fullmatch(entry):
        form = "file.py:function or package.module:attribute"
        yield (name, "python"), f"{name}.python must be {form}, but it is {described(entry)}."
