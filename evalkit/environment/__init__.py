"""Where the agent's code runs: its interpreter, its dependencies and the container around them."""

import os
import sys
from pathlib import Path

# auto, none or a path. The image sets it, since the host's environments cannot run inside.
REQUIREMENTS_VARIABLE = "EVALKIT_REQUIREMENTS"


def agent_python(root: Path) -> Path:
    """The agent's interpreter when none was named."""
    if requirements := os.environ.get(REQUIREMENTS_VARIABLE):
        from evalkit.environment.dependencies import python_with_dependencies

        return python_with_dependencies(root, requirements)
    for folder in (os.environ.get("VIRTUAL_ENV"), ".venv"):
        if folder and (python := python_in(root / folder)).is_file():
            return python
    return Path(sys.executable)


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
