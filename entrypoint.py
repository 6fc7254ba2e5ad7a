"""The image's entrypoint: the action under GitHub Actions without arguments, otherwise the command line."""

import os
import sys

from evalkit.environment.container import supervise


def main() -> None:
    if len(sys.argv) == 1 and os.environ.get("GITHUB_ACTIONS") == "true":
        from evalkit.github.action import main as run
    else:
        from evalkit.cli import main as run
    run()


if __name__ == "__main__":
    supervise(main)
