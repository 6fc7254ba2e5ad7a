"""What evalkit's artifacts are called."""

import re

from evalkit.runs.records import Shard

_PREFIX = "evalkit"


def artifact_name(name: str, shard: Shard | None = None) -> str:
    """`name` often comes from a matrix, with characters that an artifact's name may not have."""
    parts = [
        _PREFIX,
        re.sub(r"[^\w.+-]+", "_", name),
        f"shard-{shard.index}-of-{shard.count}" if shard else "",
    ]
    return "-".join(filter(None, parts))


def is_whole_run(artifact: str) -> bool:
    return artifact.partition("-")[0] == _PREFIX and not re.search(r"-shard-\d+-of-\d+$", artifact)
