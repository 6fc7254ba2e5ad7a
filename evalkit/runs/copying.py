"""Copies the records of one run into another."""

from contextlib import closing
from pathlib import Path

from evalkit.gate.verdict import summarize
from evalkit.runs.privacy import plan_without_text
from evalkit.runs.records import RowRecord, Sample
from evalkit.runs.run import BASELINE, ROWS, SAMPLES, Run
from evalkit.runs.writer import RunWriter


def copy_records(source: Run, writer: RunWriter, with_baseline: bool = True) -> None:
    suites = writer.run.suites
    with source.agreeing():
        for _, record in source.lines(ROWS, RowRecord):
            writer.add_row(suites[record.suite, record.variant], record)
        for _, sample in source.lines(SAMPLES, Sample):
            writer.add_sample(suites[sample.suite, sample.variant], sample)
        for _, sample in source.lines(BASELINE, Sample) if with_baseline else ():
            writer.add_baseline_sample(suites[sample.suite, sample.variant], sample)


def copy_without_text(run: Run, folder: Path) -> Run:
    """The records and the summary. The reports, the log and the cache quote text, so they stay behind."""
    plan = plan_without_text(run.plan)
    with closing(RunWriter(folder, plan)) as writer:
        copy_records(run, writer)
        writer.finish(plan.stopped)
        writer.save_summary(summarize(plan, writer.run.suites.values()))
    return writer.run
