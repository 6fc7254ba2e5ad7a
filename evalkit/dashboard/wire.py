"""Requests' queries and bodies as checked types, and answers as JSON."""

from collections.abc import AsyncIterator
from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from evalkit.limits import MIB

T = TypeVar("T")
_FORM_BYTES = 4096


def answer(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def query_of(request: Request, kind: type[T]) -> T:
    given = {name: value for name, value in request.query_params.items() if value}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, f"The address is not valid: {error}") from None


async def form_of(request: Request, kind: type[T]) -> T:
    # Another site's form can send only other types, so this also holds where a browser names no origin.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "Send application/json.")
    body = b"".join([chunk async for chunk in limited(request, _FORM_BYTES)])
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(400, f"The request is not valid: {error}") from None


async def limited(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body, refused as soon as it is declared or seen to be too large."""
    size = f"{limit // MIB:,} MiB (the server's --max-upload)" if limit >= MIB else f"{limit:,} bytes"
    too_large = HTTPException(413, f"The request is larger than {size}.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    async for chunk in request.stream():
        limit -= len(chunk)
        if limit < 0:
            raise too_large
        yield chunk
