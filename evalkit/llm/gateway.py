"""Runs litellm in a process of its own.

Its seconds of importing then overlap with the agent on another core, it can be ended at once, and neither
its settings, its environment variables nor its prints reach the caller's process or the agent's.
"""

import asyncio
import itertools
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from evalkit.errors import StopRun
from evalkit.limits import MAX_REPLY_BYTES
from evalkit.llm.wire import Answer, Call, json_line, read_line

_START = "import sys; sys.path[:] = sys.argv[1:]; from evalkit.llm.litellm_process import main; main()"
_OFFLINE_AND_NO_DOTENV = {"LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION"}


class Gateway:
    def __init__(self) -> None:
        self._task: asyncio.Task[None] | None = None
        self._started = asyncio.Event()
        self._ended = ""
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[Answer]] = {}

    def start(self) -> None:
        self._task = self._task or asyncio.create_task(self._run())

    async def ready(self) -> None:
        self.start()
        await self._started.wait()
        if self._ended:
            raise StopRun(self._ended)

    async def send(
        self,
        function: Literal["acompletion", "aembedding"],
        arguments: dict[str, Any],
        seconds: float,
        max_bytes: int,
    ) -> Answer:
        await self.ready()
        call = Call(next(self._ids), function, arguments, seconds, max_bytes)
        self._waiting[call.id] = asyncio.get_running_loop().create_future()
        try:
            self._calls.write(json_line(msgspec.structs.asdict(call)))
            return await self._waiting[call.id]
        finally:
            del self._waiting[call.id]

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        cause = "it was killed or ran out of memory"
        try:
            cause = await self._serve() or cause
        except (OSError, ValueError) as error:
            cause = str(error)
        finally:
            self._ended = f"The process that runs litellm has ended: {cause}."
            self._started.set()
            for answer in self._waiting.values():
                if not answer.done():
                    answer.set_exception(StopRun(self._ended))

    async def _serve(self) -> str:
        """Returns why litellm could not be imported, if that is what ended it."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", _START, *_import_path()),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env={**os.environ, **_OFFLINE_AND_NO_DOTENV},
            limit=4 * MAX_REPLY_BYTES,
            start_new_session=True,  # Ctrl-C is for the runner to handle
        )
        assert process.stdin
        assert process.stdout
        self._calls = process.stdin
        try:
            if import_error := (await process.stdout.readline()).strip():
                return import_error.decode(errors="replace")
            self._started.set()
            async for line in process.stdout:
                answer = read_line(line, Answer)
                if (waiting := self._waiting.get(answer.id)) and not waiting.done():
                    waiting.set_result(answer)
            return ""
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


def _import_path() -> list[str]:
    """Ours, without the project: its own `openai.py` or `tokenizers/` must not stand in for litellm's."""
    project, home = Path.cwd().resolve(), Path(__file__).resolve().parents[2]
    return [str(entry) for entry in sys.path if project == home or Path(entry).resolve() != project]
