"""The other end of the gateway: reads calls from stdin and writes each answer when it is ready."""

import asyncio
import gc
import os
import sys
import threading
from typing import BinaryIO

import msgspec

from evalkit.llm.wire import Call, json_line, read_line


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # litellm prints
    asyncio.run(_serve(answers))


async def _serve(answers: BinaryIO) -> None:
    def write(line: bytes) -> None:
        answers.write(line)
        answers.flush()

    calls: asyncio.Queue[bytes] = asyncio.Queue()
    threading.Thread(target=_read, args=(asyncio.get_running_loop(), calls), daemon=True).start()
    gc.disable()
    try:
        from evalkit.llm.litellm_calls import perform
    except Exception as error:
        write(json_line(f"{type(error).__name__}: {error}"))
        return
    gc.freeze()
    gc.enable()
    write(b"\n")

    async def answer(line: bytes) -> None:
        write(json_line(msgspec.to_builtins(await perform(read_line(line, Call)))))

    async with asyncio.TaskGroup() as tasks:
        while True:
            tasks.create_task(answer(await calls.get()))


def _read(loop: asyncio.AbstractEventLoop, calls: asyncio.Queue[bytes]) -> None:
    """On a thread, so that this process ends with a killed evalkit even in the middle of the import."""
    with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as lines:
        for line in lines:
            loop.call_soon_threadsafe(calls.put_nowait, line)
    os._exit(0)
