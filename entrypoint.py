"""The image's entrypoint: the action under GitHub Actions without arguments, otherwise the command line."""

import os
import sys

from evalkit.environment.container import supervise


def run_command_line() -> None:
    from evalkit.cli import main

    main()


def run_action() -> None:
    from evalkit.github.action import main

    main()


def report_in_action(message: str) -> None:
    from evalkit.github.action import report_death

    report_death(message)


if __name__ == "__main__":
    if len(sys.argv) == 1 and os.environ.get("GITHUB_ACTIONS") == "true":
        supervise(run_action, report_in_action)
    else:
        supervise(run_command_line, lambda message: print(message, file=sys.stderr))
