"""A record as the JSON that is stored: masked, and always valid UTF-8."""

import json
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from evalkit.masking import mask, secrets

R = TypeVar("R", bound=msgspec.Struct)
_encode = msgspec.json.Encoder(enc_hook=float).encode
# These hold the format's own words, as field names do. A password may well be `complete` or `question`.
_OWN_WORDS = {"state", "status", "purpose", "rule"}


def masked(value: Any) -> Any:
    """A record, or any part of one, with its texts masked."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, msgspec.Struct):
        names = (name for name in value.__struct_fields__ if name not in _OWN_WORDS)
        return replace(value, **{name: masked(getattr(value, name)) for name in names})
    if isinstance(value, dict):
        return {masked(key): masked(item) for key, item in value.items()}
    return list(map(masked, value)) if isinstance(value, list | tuple) else value


class Encoder:
    def __init__(self) -> None:
        self._secrets = [secret.encode(errors="replace") for secret in secrets()]
        # Text that already holds an escaped secret is escaped once more here.
        self._secrets += [secret.replace(b"\\", b"\\\\") for secret in self._secrets if b"\\" in secret]

    def encode(self, record: R) -> tuple[R, bytes]:
        """The record as it will read back, and its JSON."""
        try:
            data = _encode(record)
            for secret in self._secrets:
                if secret in data:
                    break
            else:
                return record, data
        except UnicodeEncodeError:  # a lone surrogate
            pass
        plain = msgspec.to_builtins(masked(record), enc_hook=float)
        plain = json.loads(json.dumps(plain, ensure_ascii=False).encode(errors="replace"))
        record = msgspec.convert(plain, type(record))
        return record, _encode(record)
