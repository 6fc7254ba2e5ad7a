"""The action: evaluates, or joins earlier results, publishes the outcome and exits by the gate."""

import signal
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from evalkit.errors import EvalkitError, Problems
from evalkit.github import runner
from evalkit.github.annotations import annotate_error, places_only
from evalkit.github.evaluation import evaluate
from evalkit.github.inputs import Inputs, switch_input, text_input
from evalkit.github.job import Job
from evalkit.github.publish import comment, publish
from evalkit.github.relay import relay
from evalkit.github.results import join_results
from evalkit.reports.comment import render_error
from evalkit.scratch import collect_less_often, exit_now


def main() -> NoReturn:
    collect_less_often()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    job, code = None, 2
    try:
        job = Job.from_environment(text_input("working-directory"))
        code = _act(job)
    except Problems as error:
        _report_error(job, _fit_to_post(error))
    except EvalkitError as error:
        _report_error(job, str(error))
    except KeyboardInterrupt:
        _report_error(job, "The job was cancelled.")
    except Exception as error:
        runner.say(traceback.format_exc())
        _report_error(job, f"evalkit itself failed, which is a fault to report: {type(error).__name__}.")
    finally:
        exit_now(code)


def report_death(message: str) -> None:
    """For the process that outlives the action's."""
    job = None
    with suppress(EvalkitError):
        job = Job.from_environment(text_input("working-directory"))
    _report_error(job, message)


def _act(job: Job) -> int:
    if (trigger := job.event.workflow_run) and trigger.event == "pull_request":
        relay(job, trigger)
        return 0
    inputs = Inputs.read(job.workspace)
    job.refuse_wrong_code()
    run = join_results(job, inputs) if inputs.results else evaluate(job, inputs)
    publish(job, inputs, run)
    return run.summary.exit_code


def _fit_to_post(error: Problems) -> str:
    if not switch_input("scores-only"):
        return str(error)
    runner.say(str(error))
    reason = "With `scores-only`, only the job's log says what is wrong, since that may quote a row."
    return str(Problems([reason, *places_only(error.problems)]))


def _report_error(job: Job | None, message: str) -> None:
    report = render_error(message)
    runner.set_outputs({"verdict": "error", "regressions": 0})
    runner.add_summary(report)
    runner.say(message)
    workspace, top = (job.workspace, job.top) if job else (Path.cwd(), Path.cwd())
    annotate_error(message, top, workspace / text_input("working-directory"))
    if job:
        comment(job, report)
