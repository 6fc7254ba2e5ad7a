"""Specs as pytest's tests: one test for each suite and variant, all decided by one run."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest

from evalkit.api import execute_embedded
from evalkit.errors import EvalkitError
from evalkit.reports import examples, wording
from evalkit.reports.escaping import log_text
from evalkit.reports.groups import error_causes, group_rows
from evalkit.runner.options import RunOptions
from evalkit.runner.references import resolve_baselines
from evalkit.runs.run import HTML, Run
from evalkit.runs.summary import SuiteSummary
from evalkit.spec.discovery import find_specs
from evalkit.spec.load import load_suites
from evalkit.spec.suite import DEFAULT_VARIANT
from evalkit.text import preview

ROWS_SHOWN = 10
TEXT_LENGTH = 400


class Specs:
    """The plugin's state for one session."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.root = config.invocation_params.dir
        self._found = False
        self._outcome: Run | str | None = None  # text: why nothing could start
        # Without paths, exactly the specs that `evalkit run` would find, whatever `testpaths` says.
        self._within = None if config.args_source == config.ArgsSource.ARGS else self.root / "evals"
        if self._within and self._within.is_dir() and config.args_source == config.ArgsSource.TESTPATHS:
            config.args.append(str(self._within))
        self._folders: set[Path] = set()
        with suppress(EvalkitError):
            self._folders = {folder for spec in find_specs([], self.root) for folder in spec.parents}

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """pytest passes over folders such as `build`, and a suite in evals/build/ would silently not run."""
        passed_over = any(fnmatch(collection_path.name, name) for name in self.config.getini("norecursedirs"))
        ignored = collection_path in [self.root / path for path in self.config.option.ignore or ()]
        return False if passed_over and not ignored and collection_path in self._folders else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        wanted = self._within is None or file_path.is_relative_to(self._within)
        if not wanted or not file_path.name.endswith((".eval.yaml", ".eval.yml")):
            return None
        self._found = True
        return SpecFile.from_parent(parent, path=file_path, specs=self)

    def pytest_collection_modifyitems(self) -> None:
        if not self._found:
            raise pytest.UsageError("--evals found no spec. Put *.eval.yaml files in evals/, or name them.")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        reports = (report for group in terminalreporter.stats.values() for report in group)
        properties = (pair for report in reports for pair in getattr(report, "user_properties", ()))
        for text in dict.fromkeys(text for name, text in properties if name == "evalkit"):
            terminalreporter.write_line(text)

    def outcome(self, session: pytest.Session) -> Run | str:
        """One run for all the selected tests, so that they share one false-alarm budget."""
        if self._outcome is None:
            tests = [item for item in session.items if isinstance(item, SpecTest)]
            in_worker = hasattr(self.config, "workerinput")
            self._outcome = self._run_in_one_worker(tests) if in_worker else self._run(tests)
        return self._outcome

    def _run(self, tests: list["SpecTest"]) -> Run | str:
        option = self.config.option
        variants = tuple({test.variant or DEFAULT_VARIANT for test in tests})
        try:
            return execute_embedded(
                RunOptions(
                    paths=tuple(dict.fromkeys(str(test.path) for test in tests)),
                    root=self.root,
                    out=option.evals_out and self.root / option.evals_out,
                    baselines=resolve_baselines(option.evals_baseline, self.root),
                    python=option.evals_python and Path(option.evals_python),
                    variants=variants if _some_deselected(tests) else (),
                )
            )
        except EvalkitError as error:
            return log_text(str(error))

    def _run_in_one_worker(self, tests: list["SpecTest"]) -> Run | str:
        """Under pytest-xdist the first worker to get here pays for the run, and the others read it."""
        shared = Path(self.config.option.basetemp).parent / "evalkit-run.json"
        with shared.open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if written := file.read():
                folder, error = json.loads(written)
                return error or Run.open(Path(folder))
            outcome = self._run(tests)
            json.dump([None, outcome] if isinstance(outcome, str) else [str(outcome.folder), None], file)
            return outcome


class SpecFile(pytest.File):
    def __init__(self, *, specs: Specs, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.specs = specs

    def collect(self) -> Iterator[pytest.Item]:
        try:
            (self.suite,) = load_suites([str(self.path)], self.specs.root)
        except EvalkitError as error:
            raise self.CollectError(log_text(str(error))) from None
        for variant in self.suite.variants:
            name = self.suite.name if variant is None else f"{self.suite.name}[{variant}]"
            yield SpecTest.from_parent(self, name=name, file=self, variant=variant)


class SpecTest(pytest.Item):
    def __init__(self, *, file: SpecFile, variant: str | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.file = file
        self.variant = variant
        self.add_marker("evals")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def runtest(self) -> None:
        run = self.file.specs.outcome(self.session)
        if isinstance(run, str):
            pytest.fail(f"No verdict: {run}", pytrace=False)
        summary = run.summary
        self.user_properties.append(("evalkit", log_text(f"evalkit report: {run.folder / HTML}")))
        (suite,) = (each for each in summary.suites if each.key == (self.file.suite.name, self.variant))
        for warning in (*summary.warnings, *suite.warnings):
            self.user_properties.append(("evalkit", log_text(f"{self.name}: {warning}")))
        run_at_fault = summary.verdict == "error" and all(s.verdict != "error" for s in summary.suites)
        if suite.verdict in ("fail", "error") or run_at_fault:
            pytest.fail(log_text("\n".join(_explain(run, suite))), pytrace=False)
        if suite.verdict == "skipped":
            pytest.skip(log_text(" ".join(suite.warnings)))


def _some_deselected(tests: list[SpecTest]) -> bool:
    return len(tests) < sum(len(file.suite.variants) for file in {test.file for test in tests})


def _explain(run: Run, suite: SuiteSummary) -> Iterator[str]:
    if run.summary.stopped:
        yield f"The run stopped early: {run.summary.stopped}"
    for rule in suite.rules:
        if rule.verdict in ("fail", "error"):
            yield f"{'No verdict: ' * (rule.verdict == 'error')}{rule.message} {rule.remedy}".strip()
    groups = (group for group in group_rows(run) if group.explains)
    entries = [entry for group in groups for entry in group.entries if entry.suite.plan.key == suite.key]
    for entry in entries[:ROWS_SHOWN]:
        place = wording.location(entry.suite.plan, entry.evidence.record)
        yield f"\n{place}: {preview(entry.row.id)}: {wording.tally(entry.row, run.summary)}"
        for fact in examples.facts(run, entry.row, entry.evidence, TEXT_LENGTH):
            yield f"    {fact.label}: {fact.text}".replace("\n", "\n        ")
    if len(entries) > ROWS_SHOWN:
        yield f"\n… and {len(entries) - ROWS_SHOWN:,} more in the report"
    causes = [cause for cause in error_causes(run) if cause.first.suite.plan.key == suite.key]
    for cause in causes[:ROWS_SHOWN] if suite.verdict == "error" else ():
        yield f"\n{cause.describe(str)}: {cause.message}"
