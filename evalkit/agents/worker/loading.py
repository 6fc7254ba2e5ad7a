"""Finds `file.py:function` or `package.module:attribute`."""

from __future__ import annotations

import os.path
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any

from .failures import describe


class LoadError(Exception):
    pass


def keep_project_free_of_bytecode() -> None:
    """Bytecode is matched to its source by size and second, so a quick edit would run the old agent."""
    write = SourceFileLoader.set_data

    def write_for_libraries(self: SourceFileLoader, path: str, data: Any, **options: Any) -> None:
        if "-packages/" in path or path.startswith(sys.base_prefix + "/lib"):
            write(self, path, data, **options)

    SourceFileLoader.set_data = write_for_libraries  # type: ignore[method-assign]


def load(entry: str, folders: list[str]) -> Any:
    source, _, attribute = entry.rpartition(":")
    if not source or not attribute:
        raise LoadError(f"'{entry}' is no entrypoint. Write file.py:function or package.module:attribute.")
    try:
        found: Any = _import_file(source, folders) if source.endswith(".py") else import_module(source)
    except LoadError:
        raise
    except BaseException as error:
        remedy = ""
        if isinstance(error, ModuleNotFoundError):
            remedy = f"\nCheck the name, install it for {sys.executable}, or name another with --python."
        raise LoadError(f"{source} could not be imported. {describe(error)}{remedy}") from None
    for name in attribute.split("."):
        if not hasattr(found, name):
            names = [n for n in dir(found) if not n.startswith("_") and callable(getattr(found, n, None))]
            raise LoadError(
                f"{source} has no '{attribute}'. It has: {', '.join(names[:20]) or 'no function'}."
            )
        found = getattr(found, name)
    return found


def _import_file(source: str, folders: list[str]) -> ModuleType:
    paths = [os.path.abspath(os.path.join(folder, source)) for folder in folders]
    path = next(filter(os.path.isfile, paths), None)
    if path is None:
        raise LoadError(f"There is no file {paths[0]}. A path in a spec is relative to the spec.")
    # By its real name where possible, so that relative imports and pickling work.
    top, name = os.path.split(path[: -len(".py")])
    own_folder = top
    while os.path.isfile(os.path.join(top, "__init__.py")):
        top, package = os.path.split(top)
        name = f"{package}.{name}"
    if top not in sys.path:
        sys.path.insert(0, top)
    if own_folder not in sys.path:
        sys.path.append(own_folder)
    if name.endswith(".__init__"):
        return import_module(name.rpartition(".")[0])
    if top != own_folder:
        return import_module(name)
    loaded = sys.modules.get(name)
    if loaded is not None and getattr(loaded, "__file__", None) == path:
        return loaded
    spec = spec_from_file_location(name if loaded is None else f"_evalkit_{name}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
