"""Loads the function, says that it is ready, and serves calls until the runner hangs up."""

from __future__ import annotations

import faulthandler
import json
import sys
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from .calls import Calls
from .channel import Channel
from .failures import describe
from .loading import LoadError, keep_project_free_of_bytecode, load
from .roles import ROLES
from .threads import Threads

if TYPE_CHECKING:
    from .tasks import Tasks


def main() -> None:
    channel, settings = Channel(int(sys.argv[1])), json.loads(sys.argv[2])
    del sys.argv[1:]
    stream: Any
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    faulthandler.enable()
    keep_project_free_of_bytecode()
    sys.path[:0] = settings["folders"]
    try:
        role = ROLES[settings["role"]](load(settings["entry"], settings["folders"]))
        calls = Calls(channel, role, settings["timeout"], settings["max_bytes"])
        executor: Tasks | Threads
        if role.is_async:
            from . import tasks

            executor = tasks.Tasks(calls)
        else:
            executor = Threads(calls)
        _set_up(settings, executor)
    except LoadError as error:
        channel.send("unusable", payload=str(error))
        channel.quit()
    channel.send("ready", payload=role.fields)
    executor.serve()


def _set_up(settings: dict[str, Any], executor: Tasks | Threads) -> None:
    entry = settings["setup"]
    if entry is None:
        return
    if ":" not in entry:  # a function beside the agent
        entry = f"{settings['entry'].rpartition(':')[0]}:{entry}"
    setup = load(entry, settings["folders"])
    if settings["rehearsal"]:
        return
    try:
        if isinstance(started := setup(), Awaitable):
            executor.wait_for(started)
    except BaseException as error:
        raise LoadError(f"Its setup, {entry}, raised {describe(error)}") from None
