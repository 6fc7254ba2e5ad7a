"""`pytest --evals`. Every pytest session loads this file, so the rest is imported only with that flag."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("evalkit")
    group.addoption("--evals", action="store_true", help="Run evalkit specs (*.eval.yaml) as tests too.")
    group.addoption(
        "--evals-baseline",
        action="append",
        default=[],
        metavar="RUN",
        help="The run to compare with: a folder, a zip, a run id or github. Default: the pinned one.",
    )
    group.addoption("--evals-out", metavar="DIR", help="The run folder. Default: .evalkit/runs/<run id>.")
    group.addoption("--evals-python", metavar="PATH", help="The interpreter that the agent runs in.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "evals: an evalkit spec, which runs only with --evals")
    if config.getoption("evals"):
        from evalkit.pytest_specs import Specs

        config.pluginmanager.register(Specs(config), "evalkit-specs")
