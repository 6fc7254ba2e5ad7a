"""The container's first process: passes signals on, and gives new files to the owner of their mount."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

_FORWARDED = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
# A file system's clock can be coarser than ours.
_CLOCK_SLACK_SECONDS = 2


def supervise(main: Callable[[], None], report: Callable[[str], None]) -> None:
    """Runs `main` in a child process and exits as it does. However that ends, even killed for its memory,
    the files are handed back, and the exit code is never a verdict that nobody reached."""
    started = time.time() - _CLOCK_SLACK_SECONDS
    signal.pthread_sigmask(signal.SIG_BLOCK, _FORWARDED)
    child = os.fork()
    if child:
        _forward_signals(child)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _FORWARDED)
    try:
        if child:
            _wait(child, started, report)
        else:
            main()
    except Exception:
        traceback.print_exc()
        sys.exit(2)


def _wait(child: int, started: float, report: Callable[[str], None]) -> NoReturn:
    # Orphans become the first process's children, and waiting for any child clears them away.
    while (ended := os.wait())[0] != child:
        pass
    if os.geteuid() == 0:
        for mount in _mounts():
            _hand_back(mount, started)
    if (code := os.waitstatus_to_exitcode(ended[1])) < 0:
        cause = ", as happens when memory runs out" if code == -signal.SIGKILL else ""
        report(f"evalkit was ended by {signal.Signals(-code).name}{cause}. There is no verdict.")
    sys.exit(2 if code < 0 else code)


def _hand_back(mount: Path, since: float) -> None:
    """Gives what root has made under `mount` since then to the mount's owner. Links are not followed."""
    owner = mount.stat()
    folders = [str(mount)] if owner.st_uid else []
    while folders:
        folder = folders.pop()
        with suppress(OSError), os.scandir(folder) as entries:
            # A folder that has not changed has no new entry, which saves a call for each of its files.
            changed = os.lstat(folder).st_ctime >= since
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                if changed and (made := os.lstat(entry)).st_uid == 0 and made.st_ctime >= since:
                    os.lchown(entry, owner.st_uid, owner.st_gid)


def _mounts() -> list[Path]:
    named = (os.environ.get(name) for name in ("GITHUB_WORKSPACE", "HOME", "RUNNER_TEMP"))
    return [path for path in {Path.cwd(), *map(Path, filter(None, named))} if path.is_dir()]


def _forward_signals(child: int) -> None:
    def forward(number: int, _frame: object) -> None:
        # A terminal has already sent its Ctrl-C to both of us.
        if number != signal.SIGINT or not os.isatty(1):
            with suppress(ProcessLookupError):
                os.kill(child, number)

    for number in _FORWARDED:
        signal.signal(number, forward)
