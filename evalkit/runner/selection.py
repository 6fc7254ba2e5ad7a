"""The rows and variants that a run's options ask for."""

from fnmatch import fnmatchcase
from hashlib import sha256

from evalkit.errors import EvalkitError, suggest
from evalkit.runner.options import RunOptions
from evalkit.runs.records import Shard
from evalkit.spec.suite import DEFAULT_VARIANT, Row, Suite
from evalkit.text import as_text


def selected_rows(rows: list[Row], options: RunOptions) -> list[Row]:
    if options.tags:
        tags = {tag.casefold() for tag in options.tags}
        rows = [row for row in rows if any(tag.casefold() in tags for tag in row.tags)]
    if options.filter is not None:
        rows = [row for row in rows if _matches(row, options.filter.casefold())]
    return rows


def _matches(row: Row, wanted: str) -> bool:
    name = row.id.casefold()
    # An id that we made up is a hash, in which any short text can turn up.
    in_id = wanted in name if "id" in row.fields else len(wanted) >= 6 and name.startswith(wanted)
    return in_id or fnmatchcase(name, wanted) or wanted in as_text(row.input).casefold()


def selected_variants(suite: Suite, options: RunOptions) -> list[str | None]:
    return [v for v in suite.variants if not options.variants or (v or DEFAULT_VARIANT) in options.variants]


def check_variants(suites: list[Suite], options: RunOptions) -> None:
    known = list(dict.fromkeys(variant or DEFAULT_VARIANT for suite in suites for variant in suite.variants))
    for variant in options.variants:
        if variant not in known:
            raise EvalkitError(
                f"--variant: no spec has '{variant}' under `models`. They have: {', '.join(known)}."
                + suggest(variant, known)
            )


def nothing_selected(options: RunOptions) -> EvalkitError:
    asked = [f"--tag {tag}" for tag in options.tags]
    asked += [] if options.filter is None else [f"--filter '{options.filter}'"]
    return EvalkitError(
        f"No row matches {' '.join(asked)}. --filter looks in ids and inputs, and --tag in `tags`."
    )


def in_shard(row_id: str, shard: Shard | None) -> bool:
    if shard is None:
        return True
    return int.from_bytes(sha256(row_id.encode()).digest()[:8]) % shard.count == shard.index - 1
