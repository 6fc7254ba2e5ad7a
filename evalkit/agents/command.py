"""A program in any language: one JSON object on stdin, text or JSON on stdout."""

import asyncio
import errno
import json
import os
import re
import shutil
import sys
from contextlib import suppress

from evalkit.agents.base import Agent, Request
from evalkit.agents.command_process import CommandProcess
from evalkit.agents.host import Host
from evalkit.agents.process_group import describe_exit
from evalkit.agents.replies import TOO_LARGE, encode_request, parse_reply, read_value
from evalkit.errors import AgentFailed, AgentRefused, EvalkitError, ProviderUnavailable, StopRun
from evalkit.masking import mask
from evalkit.response import Response
from evalkit.spec.suite import Row, Suite
from evalkit.text import preview

# As in sysexits.h: EX_TEMPFAIL and EX_NOPERM.
EXIT_UNAVAILABLE = 75
EXIT_REFUSED = 77
STDERR_LINES_SHOWN = 20

_RETRY_AFTER = re.compile(rb'"retry_after"\s*:\s*"?(\d+(?:\.\d+)?)')


class CommandAgent(Agent):
    def __init__(self, suite: Suite, host: Host) -> None:
        self._suite = suite
        self._host = host
        self._program, *self._arguments = suite.spec.agent.command or [""]
        self._environment = {**host.environment, "PATH": _search_path(host), "PWD": str(suite.folder)}

    async def start(self, rows: list[Row]) -> None:
        where = self._suite.where("agent", "command")
        if any("\0" in argument for argument in (self._program, *self._arguments)):
            raise EvalkitError(f"{where}: an argument holds a NUL character. Remove it.")
        name = str(self._suite.folder / self._program) if "/" in self._program else self._program
        found = shutil.which(name, path=self._environment["PATH"])
        if found is None:
            raise EvalkitError(f"{where}: cannot run '{self._program}'. {self._why_not_found()}")
        self._program = os.path.abspath(found)  # noqa: PTH100 (a link, such as a venv's python, must stay one)

    async def call(self, request: Request) -> Response:
        try:
            process, seconds = await self._run(encode_request(request.fields()) + b"\n")
        except OSError as error:  # not this sample's fault, and the next would fare no better
            busy = error.errno in (errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)
            remedy = (
                "Lower `concurrency`."
                if busy
                else "A script needs a #! line that names an installed program."
            )
            where = self._suite.where("agent", "command")
            raise StopRun(f"{where}: cannot run {self._program}: {error.strerror}. {remedy}") from None
        if process.overflowed:
            raise AgentFailed(TOO_LARGE)
        if seconds is None:
            timeout = self._suite.spec.agent.timeout
            raise AgentFailed(_with_stderr(f"The command timed out after {timeout:g} s.", process))
        _check_status(process)
        response = _read_stdout(process)
        response.seconds = seconds
        return response

    async def _run(self, stdin: bytes) -> tuple[CommandProcess, float | None]:
        """With the time that it took, or None if it had to be killed."""
        loop = asyncio.get_running_loop()
        process = CommandProcess(stdin, self._host.log)
        started = loop.time()
        try:
            await loop.subprocess_exec(
                lambda: process,
                self._program,
                *self._arguments,
                cwd=self._suite.folder,
                env=self._environment,
                start_new_session=True,
                pass_fds=[process.lifeline.inherited],
            )
            with suppress(TimeoutError):
                async with asyncio.timeout(self._suite.spec.agent.timeout):
                    await process.done.wait()
            return process, None if process.status is None else process.exited_at - started
        finally:
            await process.end()

    def _why_not_found(self) -> str:
        beside_spec = self._suite.folder / self._program
        if os.path.isfile(beside_spec):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            if os.access(beside_spec, os.X_OK):
                return f"Write it as ./{self._program}."
            return (
                "It is not executable: `chmod +x` it, or put its interpreter first, as in [node, agent.js]."
            )
        if " " in self._program:
            return "There is no shell: give each argument as an item of its own, as in [node, agent.js]."
        if "/" in self._program:
            return "There is no such file. Paths are relative to the spec."
        return "It is not on PATH. Install it, or give its path."


def _search_path(host: Host) -> str:
    """`python` and installed scripts are those of the agent's virtual environment, where it has one."""
    path = host.environment.get("PATH", os.defpath)
    scripts = host.python().parent
    if str(scripts.parent) != sys.prefix and (scripts.parent / "pyvenv.cfg").is_file():
        return f"{scripts}{os.pathsep}{path}"
    return path


def _check_status(process: CommandProcess) -> None:
    status = process.status or 0
    if status == EXIT_UNAVAILABLE:
        wait = _RETRY_AFTER.search(process.stdout)
        message = _with_stderr(f"The command's provider is unavailable (exit status {status}).", process)
        raise ProviderUnavailable(message, float(wait[1]) if wait else None)
    if status == EXIT_REFUSED:
        raise AgentRefused(_with_stderr(f"The command's key was refused (exit status {status}).", process))
    if status:
        raise AgentFailed(_with_stderr(f"The command {describe_exit(status)}.", process))


def _read_stdout(process: CommandProcess) -> Response:
    if not process.stdout:
        message = "The command exited with status 0 and no answer. Write text or JSON to stdout."
        raise AgentFailed(_with_stderr(message, process))
    try:
        text = process.stdout.decode("utf-8-sig").removesuffix("\n").removesuffix("\r")
    except UnicodeDecodeError as error:
        raise AgentFailed(f"The command's stdout is not UTF-8 (byte {error.start}). Write UTF-8.") from None
    value = parse_reply(text)
    if value is text and _ends_with_response(text):
        raise AgentFailed(
            "The command wrote other text to stdout before its JSON response. Send logs to stderr. "
            f"It wrote: {preview(text)}"
        )
    return read_value(value, live=True)


def _ends_with_response(text: str) -> bool:
    """Graded as text, the logs and the tool calls would count as the answer."""
    text = text.rstrip()
    if not text.endswith("}"):
        return False
    for start in (text.find('{"', text.rfind("\n") + 1), text.rfind("\n{")):
        with suppress(ValueError, RecursionError):
            if start >= 0 and json.loads(text[start:]).keys() & {"output", "messages"}:
                return True
    return False


def _with_stderr(cause: str, process: CommandProcess) -> str:
    """With the last lines that the program wrote. Masked first, as a secret may span lines."""
    written = mask((process.stderr or process.stdout).decode(errors="replace"))
    lines = written.strip().rsplit("\n", STDERR_LINES_SHOWN)[-STDERR_LINES_SHOWN:]
    return "\n".join([cause, *(preview(line, 300) for line in lines if line.strip())])
