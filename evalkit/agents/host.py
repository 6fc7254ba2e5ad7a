"""Where the user's code runs."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalkit.agents.python_pool import WorkerPool

# Not ours to hand on: the action's inputs (its token is one), the runner's tokens, the files through
# which a step can change later steps, and the dashboard's upload key.
_WITHHELD_PREFIXES = ("ACTIONS_RUNTIME_", "ACTIONS_RESULTS_", "ACTIONS_CACHE_", "ACTIONS_ID_TOKEN_")
_WITHHELD = {
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "INPUT_GITHUB-TOKEN",
    "GITHUB_ENV",
    "GITHUB_OUTPUT",
    "GITHUB_PATH",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
    "EVALKIT_REPORT_KEY",
}


def agent_environment() -> dict[str, str]:
    github_token = os.environ.get("INPUT_GITHUB-TOKEN")
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _WITHHELD and not name.startswith(_WITHHELD_PREFIXES) and value != github_token
    }


@dataclass(frozen=True)
class Host:
    root: Path  # the working directory
    python: Callable[[], Path]  # the agent's interpreter; the first call may install its dependencies
    log: Callable[[bytes], None]  # takes whatever the user's code prints, in any chunks; masks and caps it
    environment: dict[str, str] = field(default_factory=agent_environment, repr=False)
    rehearsal: bool = False  # only check that the code loads: no `agent.setup`
    pools: dict[object, "WorkerPool"] = field(default_factory=dict, repr=False)  # that suites share
