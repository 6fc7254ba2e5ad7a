"""A record's fields under the contract's names, and in the contract's shapes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from evalkit.errors import suggest
from evalkit.spec.files import absolute
from evalkit.spec.json_reader import json_in_cell
from evalkit.spec.scalars import LIST_SEPARATOR, as_typed, described, read_number

ASKED = ("input", "messages", "turns", "user", "attachments")
CONTRACT = ("id", *ASKED, "expected", "tags", "assertions")
DEFAULT_MAX_TURNS = 10
_USER_KEYS = ("goal", "max_turns")


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _items(value: Any) -> list[Any]:
    value = json_in_cell(value)
    return value if isinstance(value, list) else [value]


def _names(value: Any) -> list[str]:
    """A list, or a cell such as `billing, refunds`."""
    value = json_in_cell(value)
    names = LIST_SEPARATOR.split(value) if isinstance(value, str) else list(map(as_typed, _items(value)))
    for name in names:
        if not isinstance(name, str):
            raise ValueError(f"each must be text, but one is {described(name)}")
    return [name.strip() for name in names if name.strip()]


def _messages(value: Any) -> list[Any]:
    messages = _items(value)
    for message in messages:
        if not (isinstance(message, dict) and isinstance(message.get("role"), str)):
            found = "a mapping with no role" if isinstance(message, dict) else described(message)
            raise ValueError(f'each must be like {{"role": "user", "content": "…"}}, but one is {found}')
    return [
        {**message, "content": as_typed(message["content"])} if "content" in message else message
        for message in messages
    ]


def _turns(value: Any) -> list[Any]:
    turns = json_in_cell(value)
    if not isinstance(turns, list):
        raise ValueError(f"it must be a list of what the user says, but it is {described(turns)}")
    if None in turns:
        raise ValueError("one is empty")
    return list(map(as_typed, turns))


def _user(value: Any) -> Any:
    """Many datasets have a `user` that is a name or a profile. Only one with a goal is ours."""
    user = json_in_cell(value) if isinstance(value, str) and '"goal"' in value else value
    if not (isinstance(user, dict) and user.keys() & _USER_KEYS):
        return value
    for key in user:
        if key not in _USER_KEYS:
            raise ValueError(f"{described(key)} is neither goal nor max_turns.{suggest(key, _USER_KEYS)}")
    goal, limit = as_typed(user.get("goal")), user.get("max_turns", DEFAULT_MAX_TURNS)
    if not isinstance(goal, str) or is_blank(goal):
        raise ValueError(f"its goal must be text, but it is {described(goal)}")
    turns = read_number(limit) if isinstance(limit, str) else limit
    if type(turns) is not int or turns < 1:
        raise ValueError(f"max_turns must be a whole number from 1, but it is {described(limit)}")
    return {"goal": goal, "max_turns": turns}


def _assertions(value: Any) -> list[Any]:
    entries = _items(value)
    for entry in entries:
        if not isinstance(entry, dict):
            raise ValueError(f'each must be like {{"contains": "…"}}, but one is {described(entry)}')
    return entries


SHAPES: dict[str, Callable[[Any], Any]] = {
    "tags": _names,
    "attachments": _names,
    "messages": _messages,
    "turns": _turns,
    "user": _user,
    "assertions": _assertions,
}


def shape(fields: dict[str, Any]) -> None:
    """Gives the contract's fields their shapes. Raises ValueError."""
    for name, shaped in SHAPES.items():
        if name not in fields:
            continue
        if is_blank(fields[name]):
            del fields[name]
            continue
        try:
            fields[name] = shaped(fields[name])
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None


def located(attachment: str, folders: tuple[Path, ...]) -> str:
    """The absolute path, in the first of the folders that has the file."""
    for folder in folders:
        path = absolute(folder, attachment)
        try:
            if path.is_file():
                return str(path)
        except OSError:  # a name that is too long, as when the cell holds the content
            break
    raise ValueError(
        f"attachments: there is no file {described(attachment)}. Paths are relative to the dataset"
    )
