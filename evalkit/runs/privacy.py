"""What is left of each record under `--scores-only`: figures and names, and no one's words."""

from msgspec.structs import replace

from evalkit.response import Response, ToolCall
from evalkit.runs.records import INTERRUPTED, Plan, Result, RowRecord, Sample

WITHHELD = "Not stored (scores only)."
QUOTE_FOLLOWS = " The cause: "  # in a suite's error, before text that may be a model's


def sample_without_text(sample: Sample) -> Sample:
    return replace(
        sample,
        response=sample.response and _response_without_text(sample.response),
        error=sample.error and WITHHELD,
        results=[Result(result.name, result.status, result.score) for result in sample.results],
    )


def row_without_text(row: RowRecord) -> RowRecord:
    return replace(row, input=None, messages=None, expected=None)


def plan_without_text(plan: Plan) -> Plan:
    """A reason for stopping may quote a provider's reply, which may quote the request."""
    stopped = plan.stopped if plan.stopped in ("", INTERRUPTED) else "Its console output says why."
    suites = [replace(suite, error=suite.error.partition(QUOTE_FOLLOWS)[0]) for suite in plan.suites]
    return replace(plan, scores_only=True, stopped=stopped, suites=suites)


def _response_without_text(response: Response) -> Response:
    """Lists what is kept, so that a field added later is withheld until someone decides otherwise."""
    return Response(
        tool_calls=response.tool_calls and [ToolCall(call.name) for call in response.tool_calls],
        usage=response.usage,
        usage_by_model=response.usage_by_model,
        cost_usd=response.cost_usd,
        model=response.model,
        provider=response.provider,
        failovers=response.failovers,
        steps=response.steps,
        seconds=response.seconds,
    )
