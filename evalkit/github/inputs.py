"""The action's inputs, as action.yml declares them."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from evalkit.errors import EvalkitError
from evalkit.runner.options import parse_shard
from evalkit.runs.records import Shard

RESULTS_FOLDER = "evalkit-results"
_SWITCHES = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


@dataclass(frozen=True, kw_only=True)
class Inputs:
    root: Path
    specs: tuple[str, ...]
    results: tuple[str, ...]
    requirements: str
    shard: Shard | None
    samples: int | Literal["auto"] | None
    max_cost: float | None
    scores_only: bool
    skip_without_secrets: bool

    @classmethod
    def read(cls, workspace: Path) -> "Inputs":
        root = (workspace / text_input("working-directory")).resolve()
        if not (root.is_dir() and root.is_relative_to(workspace)):
            raise _invalid("working-directory", "a folder of the repository")
        if text_input("without-secrets").lower() not in ("", "error", "skip"):
            raise _invalid("without-secrets", "error or skip")
        if text_input("results") and text_input("shard"):
            raise EvalkitError(
                "The input `results` joins all shards, so it cannot go with `shard`. Remove one."
            )
        requirements = _relative(text_input("requirements"), root) or "auto"
        return cls(
            root=root,
            specs=_paths("specs", root),
            results=_paths("results", root),
            requirements=requirements.lower() if requirements.lower() in ("auto", "none") else requirements,
            shard=_shard(),
            samples=_samples(),
            max_cost=_max_cost(),
            scores_only=switch_input("scores-only"),
            skip_without_secrets=text_input("without-secrets").lower() == "skip",
        )

    @property
    def out(self) -> Path:
        return self.root / RESULTS_FOLDER


def text_input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper()}", "").strip()


def _paths(name: str, root: Path) -> tuple[str, ...]:
    """One a line, or separated by commas or spaces."""
    paths: list[str] = []
    for line in map(str.strip, text_input(name).splitlines()):
        paths += [line] if os.path.lexists(root / line) else re.split(r"[,\s]+", line)
    return tuple(_relative(path, root) for path in paths if path)


def _relative(path: str, root: Path) -> str:
    """So that it means the base commit's own file there."""
    return os.path.relpath(path, root) if Path(path).is_absolute() else path


def switch_input(name: str) -> bool:
    if (text := text_input(name).lower()) and text not in _SWITCHES:
        raise _invalid(name, "true or false")
    return _SWITCHES.get(text, False)


def _shard() -> Shard | None:
    try:
        return parse_shard(text) if (text := text_input("shard")) else None
    except EvalkitError:
        raise _invalid("shard", "I/N with I from 1 to N, such as 2/4") from None


def _samples() -> int | Literal["auto"] | None:
    text = text_input("samples").lower()
    if text == "auto":
        return "auto"
    if text and not re.fullmatch(r"[1-9]\d{0,2}|1000", text):
        raise _invalid("samples", "auto or a number from 1 to 1000")
    return int(text) if text else None


def _max_cost() -> float | None:
    if not (text := text_input("max-cost")):
        return None
    try:
        dollars = float(text.removeprefix("$"))
    except ValueError:
        dollars = math.nan
    if not 0 < dollars < math.inf:
        raise _invalid("max-cost", "a number of US dollars, such as 2.50")
    return dollars


def _invalid(name: str, wanted: str) -> EvalkitError:
    return EvalkitError(f"The input `{name}` must be {wanted}, but it is '{text_input(name)}'.")
