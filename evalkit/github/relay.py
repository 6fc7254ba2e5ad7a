"""Under `workflow_run`: posts the comment of a run that could not post its own. Nothing is run."""

from evalkit.errors import EvalkitError
from evalkit.github import runner
from evalkit.github.comment import REPORT_LIMIT, Origin, post_comment
from evalkit.github.inputs import text_input
from evalkit.github.job import Job
from evalkit.github.names import artifact_name
from evalkit.github.records import PullRequest, WorkflowRun
from evalkit.github.stored import download_run, newest_artifact
from evalkit.github.transport import GitHubError
from evalkit.reports.comment import render_comment, render_error

_FROM_A_FORK = (
    "<sub>A fork's own code produced these results. Read its changes before you rely on them.</sub>"
)


def relay(job: Job, trigger: WorkflowRun) -> None:
    name = artifact_name(text_input("name"))
    pulls = _pull_requests(job, trigger)
    if not pulls:
        runner.say("No open pull request is at that run's commit any more.")
        return
    report = _report(job, trigger, name)
    if report is None and trigger.conclusion != "failure":
        runner.warn(
            f"That run left no artifact {name}, so there is nothing to post. Under workflow_run, evalkit "
            "does not check a pull request itself: use pull_request for that."
        )
        return
    body = report or render_error("The run left no results. Its step summary says why.")
    body += f"\n\n<sub>[The workflow run]({job.repository_url}/actions/runs/{trigger.id})</sub>"
    if report and not job.owns(trigger.head_repository):
        body += f"<br>{_FROM_A_FORK}"
    runner.add_summary(body)
    origin = Origin(trigger.workflow, name, trigger.head_sha, trigger.id)
    for pull in pulls:
        post_comment(job.github, pull.number, origin, body, relayed=True)


def _pull_requests(job: Job, trigger: WorkflowRun) -> list[PullRequest]:
    """By GitHub's facts alone: the payload lists none for a fork, and the artifact could name any."""
    source = trigger.head_repository
    if source is None or trigger.head_branch is None:
        return []
    return [
        pull
        for pull in job.github.open_pull_requests(source.full_name.partition("/")[0], trigger.head_branch)
        if pull.head.sha == trigger.head_sha and pull.head.repo and pull.head.repo.id == source.id
    ]


def _report(job: Job, trigger: WorkflowRun, name: str) -> str | None:
    """Rendered here from the run's records, so that a fork's text is escaped and no link is its own."""
    try:
        artifact = newest_artifact(job.github, trigger, name)
        run = artifact and download_run(job.github, artifact)
        if not (artifact and run):
            return None
        for info in filter(None, (run.plan.info, run.plan.baseline, run.summary.run, run.summary.baseline)):
            info.url = None
        return render_comment(
            run,
            limit=REPORT_LIMIT,
            report_url=f"{job.repository_url}/actions/runs/{trigger.id}/artifacts/{artifact.id}",
        )
    except GitHubError:
        raise
    except EvalkitError as error:
        return render_error(f"The run's results cannot be read. {error}")
