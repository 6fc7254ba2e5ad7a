"""Tells GitHub how a run ended. Whatever GitHub refuses is a warning, and leaves the verdict alone."""

from statistics import fmean

from evalkit.github import runner
from evalkit.github.annotations import annotate_run
from evalkit.github.artifact_service import upload_artifact
from evalkit.github.comment import REPORT_LIMIT, Origin, post_comment
from evalkit.github.inputs import Inputs, text_input
from evalkit.github.job import Job
from evalkit.github.names import artifact_name
from evalkit.github.transport import GitHubError
from evalkit.reports.comment import render_comment
from evalkit.reports.terminal import print_summary
from evalkit.runs.archive import pack
from evalkit.runs.run import HTML, JUNIT, Run
from evalkit.scratch import scratch_folder
from evalkit.upload import upload_run


def publish(job: Job, inputs: Inputs, run: Run) -> None:
    print_summary(run)
    runner.set_outputs(_outputs(job, run))
    report_url = _store(job, run)
    links = {"report_url": report_url, "source_url": f"{job.repository_url}/blob/{job.tested_sha}/"}
    runner.add_summary(render_comment(run, limit=runner.SUMMARY_LIMIT, **links))
    comment(job, render_comment(run, limit=REPORT_LIMIT, **links))
    if not run.plan.shard:
        upload_run(run, runner.warn)
    annotate_run(run, job.top, inputs.root)


def comment(job: Job, report: str) -> None:
    """A shard leaves it to the job that joins them all."""
    if (pull := job.event.pull_request) and not text_input("shard"):
        origin = Origin(job.workflow, artifact_name(text_input("name")), job.head_sha, job.run_id)
        try:
            post_comment(job.github, pull.number, origin, report)
        except GitHubError as error:
            read_only = job.gets_no_secrets and error.status == 403
            cause = "A run for a fork or for Dependabot may not comment." if read_only else error
            runner.warn(f"The comment was not posted. {cause} The report is in the step summary.")


def _store(job: Job, run: Run) -> str | None:
    archive = scratch_folder() / "run.zip"
    name = artifact_name(text_input("name"), run.plan.shard)
    try:
        pack(run, archive)
        artifact = upload_artifact(archive, name, replace=job.attempt > 1)
    except (GitHubError, OSError) as error:
        runner.warn(f"The results were not uploaded. {error}")
        return None
    url = f"{job.run_url}/artifacts/{artifact}"
    runner.set_outputs({"artifact-url": url})
    return url


def _outputs(job: Job, run: Run) -> dict[str, object]:
    """Paths are relative, because later steps see the workspace under another name."""
    summary, folder = run.summary, run.folder.relative_to(job.workspace)
    return {
        "verdict": summary.verdict,
        "score": _mean([suite.score for suite in summary.suites]),
        "pass-rate": _mean([suite.pass_rate for suite in summary.suites]),
        "regressions": sum(len(suite.regressions) for suite in summary.suites),
        "baseline": (summary.baseline and summary.baseline.commit) or "",
        "results": folder,
        "junit": folder / JUNIT,
        "report": folder / HTML,
    }


def _mean(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{fmean(known):.4f}".rstrip("0").rstrip(".") if known else ""
