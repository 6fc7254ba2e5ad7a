"""The user's code runs in a process group of its own, which never outlives us."""

import fcntl
import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


class Lifeline:
    """Has Linux kill a group when we die, even by SIGKILL and even if the group is stuck.

    The group inherits the reading end of a pipe, and asks for SIGKILL when the other end is closed.
    """

    def __init__(self) -> None:
        self.inherited, self._held = os.pipe()
        self._group: int | None = None

    def tie(self, group: int) -> None:
        self._group = group
        if hasattr(fcntl, "F_SETSIG"):
            with suppress(ProcessLookupError):
                fcntl.fcntl(self.inherited, fcntl.F_SETOWN, -group)
                fcntl.fcntl(self.inherited, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(self.inherited, fcntl.F_SETFL, os.O_ASYNC)

    def cut(self) -> None:
        """Kills the group. Call it once."""
        if self._group is not None:
            # A browser or `timeout` moves to a group of its own, but can be found while its parent lives.
            for stray in list(descendants(self._group)):
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(stray, signal.SIGKILL)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)
        os.close(self.inherited)
        os.close(self._held)


def descendants(process: int) -> Iterator[int]:
    with suppress(OSError):
        for thread in Path(f"/proc/{process}/task").iterdir():
            for child in map(int, (thread / "children").read_text().split()):
                yield child
                yield from descendants(child)


def describe_exit(status: int) -> str:
    """`status` is negative for a signal."""
    if status >= 0:
        return f"exited with status {status}"
    names = {known.value: known.name for known in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"
