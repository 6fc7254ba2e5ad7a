"""A record as the JSON that is stored: masked, and always valid UTF-8."""

import json
from typing import TypeVar

import msgspec

from evalkit.masking import mask_values, secrets

R = TypeVar("R", bound=msgspec.Struct)
_encode = msgspec.json.Encoder(enc_hook=float).encode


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
        masked = mask_values(msgspec.to_builtins(record, enc_hook=float))
        plain = json.loads(json.dumps(masked, ensure_ascii=False).encode(errors="replace"))
        record = msgspec.convert(plain, type(record))
        return record, _encode(record)
