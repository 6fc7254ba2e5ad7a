"""The end of every run: the verdict and the reports."""

from evalkit.gate.verdict import summarize
from evalkit.reports.write import write_reports
from evalkit.runs.run import Run
from evalkit.runs.writer import RunWriter, WriteFailed


def conclude(writer: RunWriter, stopped: str = "") -> Run:
    run = writer.run
    try:
        writer.finish(stopped)
        writer.save_summary(summarize(run.plan, run.suites.values()))
        write_reports(run)
    except (OSError, WriteFailed) as error:
        # Half of the reports, or a pass in one of them, must not outlive an exit 2.
        writer.discard_reports()
        raise WriteFailed(run.folder, error) if isinstance(error, OSError) else error from None
    return run
