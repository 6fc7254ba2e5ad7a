"""Embeddings in the compact form in which they travel and are cached."""

import math
import struct
from base64 import b64decode, b64encode
from operator import mul

from evalkit.errors import Undecided


def pack(vector: list[float]) -> str:
    """At unit length, as 32-bit floats in base64; empty for a vector that has no direction."""
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        return ""
    return b64encode(struct.pack(f"<{len(vector)}f", *(part / length for part in vector))).decode()


def unpack(packed: str | None) -> tuple[float, ...]:
    """Empty unless `pack` made it."""
    try:
        raw = b64decode(packed or "", validate=True)
        vector = struct.unpack(f"<{len(raw) // 4}f", raw)
    except (ValueError, struct.error):
        return ()
    return vector if math.isclose(math.hypot(*vector), 1, rel_tol=1e-3) else ()


def cosine(first: tuple[float, ...], second: tuple[float, ...]) -> float:
    """Of two unit vectors, clamped to 0-1."""
    if len(first) != len(second):
        raise Undecided("The embeddings differ in length. If the model has changed, run with --no-cache.")
    return round(min(max(sum(map(mul, first, second)), 0.0), 1.0), 6)
