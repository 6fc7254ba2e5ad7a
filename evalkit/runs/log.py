"""`agent.log`: what the user's code printed, masked and capped."""

from contextlib import suppress
from pathlib import Path

from evalkit.limits import MAX_LOG_BYTES, MIB
from evalkit.masking import MASK, secrets


class AgentLog:
    """Holds what is printed while the agent loads until there is a run folder to write it to."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._held = b""
        self._room = MAX_LOG_BYTES
        self._secrets: list[bytes] = []

    def open(self, path: Path) -> None:
        self._path = path
        self._secrets = [secret.encode(errors="replace") for secret in secrets()]

    def write(self, data: bytes) -> None:
        if self._room > len(self._held) or (self._path and self._room > 0):
            self._held += data
            # A secret may be split between two chunks.
            self._drain(keep=max(map(len, self._secrets), default=0))

    def close(self) -> None:
        self._drain(keep=0)

    def _drain(self, keep: int) -> None:
        if self._path is None or self._room <= 0:
            return
        for secret in self._secrets:
            self._held = self._held.replace(secret, MASK.encode())
        cut = max(0, len(self._held) - keep)
        data, self._held = self._held[:cut][: self._room], self._held[cut:]
        self._room -= len(data)
        if self._room <= 0:
            data += f"\n[The log ends here, at its limit of {MAX_LOG_BYTES // MIB} MiB.]\n".encode()
        if data:
            # On a full disk it is the samples' failure that gets reported.
            with suppress(OSError), self._path.open("ab") as file:
                file.write(data)
