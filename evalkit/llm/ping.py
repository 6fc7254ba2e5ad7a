"""One tiny call to each model, with no retry and no cache."""

import asyncio
from typing import NamedTuple

from evalkit.errors import EvalkitError
from evalkit.limits import MAX_REPLY_BYTES
from evalkit.llm.configured import Use
from evalkit.llm.endpoint import explain
from evalkit.llm.gateway import Gateway
from evalkit.llm.providers import Target
from evalkit.reports.figures import duration
from evalkit.text import preview

_TIMEOUT_SECONDS = 60


class Pong(NamedTuple):
    works: bool | None  # None: not tried
    subject: str
    detail: str


async def ping_all(uses: list[Use]) -> list[Pong]:
    alike: dict[tuple[str, bool], list[Use]] = {}
    for use in uses:
        alike.setdefault((repr(use.spec), use.role == "embeddings"), []).append(use)
    gateway = Gateway()
    try:
        return await asyncio.gather(*(_ping(same, gateway) for same in alike.values()))
    finally:
        await gateway.close()


async def _ping(uses: list[Use], gateway: Gateway) -> Pong:
    use, roles = uses[0], list(dict.fromkeys(use.role for use in uses))
    target, subject = Target(use.spec), f"{use.name} ({', '.join(roles)})"
    if roles == ["variant"] and not target.has_known_key:
        return Pong(None, subject, "only the agent knows how to reach it")
    try:
        target.require(use.where)
    except EvalkitError as error:
        return Pong(False, subject, str(error))
    arguments = target.arguments()
    seconds = arguments.pop("timeout", _TIMEOUT_SECONDS)
    if use.role == "embeddings":
        answer = await gateway.send("aembedding", {**arguments, "input": ["ping"]}, seconds, MAX_REPLY_BYTES)
    else:
        arguments["messages"] = [{"role": "user", "content": "Reply with the one word: pong"}]
        answer = await gateway.send("acompletion", arguments, seconds, MAX_REPLY_BYTES)
    if answer.trouble:
        return Pong(False, subject, explain(target, answer).removeprefix(f"{use.name}: "))
    served_by = f", as {preview(answer.model, 80)}" if answer.model else ""
    return Pong(True, subject, f"answered in {duration(answer.seconds)}{served_by}")
