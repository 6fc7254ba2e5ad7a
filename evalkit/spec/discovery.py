"""Which spec files a command line means."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from evalkit.errors import Problems
from evalkit.spec.files import absolute

DEFAULT_FOLDER = "evals"
_SPEC_ENDINGS = (".eval.yaml", ".eval.yml")
_NOT_SEARCHED = {"node_modules", "site-packages", "__pycache__"}


def find_specs(paths: Sequence[str], root: Path) -> list[Path]:
    """Each once, in the order given, and by name within a folder or glob."""
    specs: dict[Path, Path] = {}
    problems = []
    for given in paths or [DEFAULT_FOLDER]:
        found = sorted(_matches(given, root))
        for path in found:
            specs.setdefault(Path(os.path.realpath(path)), path)
        if not found:
            problems.append(_nothing_at(given, root, default=not paths))
    if problems:
        raise Problems(problems)
    return list(specs.values())


def _matches(given: str, root: Path) -> Iterator[Path]:
    path = absolute(root, given)
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        yield from _specs_under(path)
    elif os.path.exists(path):  # noqa: PTH110
        yield path
    else:
        matches = [absolute(root, match) for match in glob.iglob(given, root_dir=root, recursive=True)]  # noqa: PTH207
        # `evals/*` also matches the datasets, so other YAML counts only where no spec has the usual ending.
        specs = [spec for match in matches if match.name not in _NOT_SEARCHED for spec in _specs_under(match)]
        specs += [match for match in matches if match.name.endswith(_SPEC_ENDINGS)]
        yield from specs or (match for match in matches if match.suffix in (".yaml", ".yml"))


def _specs_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_SEARCHED]
        yield from (Path(parent, name) for name in files if name.endswith(_SPEC_ENDINGS) and name[0] != ".")


def _nothing_at(given: str, root: Path, default: bool) -> str:
    if default:
        return (
            f"No spec found: nothing matches {DEFAULT_FOLDER}/**/*.eval.yaml in {root}. "
            "Name a spec, or write one with `evalkit init`."
        )
    return f"{given}: no spec found there. Name a spec, a folder that has *.eval.yaml files, or a glob."
