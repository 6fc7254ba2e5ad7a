"""A spec as it is written. `schemas/` is generated from these classes, and editors show the descriptions."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

DEFAULT_CONCURRENCY = 16

Share = Annotated[float, Meta(ge=0, le=1)]
NonNegative = Annotated[float, Meta(ge=0)]
Count = Annotated[int, Meta(ge=1)]
Name = Annotated[str, Meta(min_length=1)]


def doc(description: str) -> Meta:
    return Meta(description=description)


class Section(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class ModelSpec(Section, kw_only=True):
    """A model, reached through litellm."""

    model: Annotated[Name | None, doc("Any litellm name, such as anthropic/claude-sonnet-5.")] = None
    api_base: Annotated[Name | None, doc("The server's URL, where it is not the provider's own.")] = None
    api_key_env: Annotated[Name | None, doc("The environment variable that holds the key.")] = None
    params: Annotated[dict[str, Any], doc("Sent with each call. Nothing else is.")] = {}
    concurrency: Annotated[
        Count | None, doc("Calls in flight. Unset, it adapts to the provider's rate limits.")
    ] = None


class HttpSpec(Section, kw_only=True):
    """An agent behind an HTTP endpoint."""

    url: Annotated[Name, doc("Where each sample is sent. ${VAR} is read from the environment.")]
    method: Annotated[Literal["POST", "PUT"], doc("The request's method.")] = "POST"
    headers: Annotated[dict[str, str], doc("${VAR} is read from the environment.")] = {}
    body: Annotated[Any, doc("A JSON template over the row. Default: what a command agent gets.")] = None
    output: Annotated[Name | None, doc("Dot path to the output in the reply. Default: the whole reply.")] = (
        None
    )
    paths: Annotated[
        dict[str, str], doc("Dot paths to other parts of the response: tool_calls, usage, model and so on.")
    ] = {}


class AgentSpec(Section, kw_only=True):
    """What is evaluated. Exactly one of python, command, http, model and recorded."""

    python: Annotated[Name | None, doc("file.py:function or package.module:attribute; sync or async.")] = None
    setup: Annotated[Name | None, doc("A function that runs once in each worker, before any sample.")] = None
    command: Annotated[
        Annotated[list[str], Meta(min_length=1)] | None,
        doc("An argument list, run without a shell. One JSON object on stdin; text or JSON on stdout."),
    ] = None
    http: HttpSpec | None = None
    model: Annotated[Name | None, doc("A litellm model, for a project that is only a prompt.")] = None
    system: Annotated[str | None, doc("With model: the system prompt, as text or a file's path.")] = None
    prompt: Annotated[str | None, doc("With model: a template for the user's message, text or a path.")] = (
        None
    )
    api_base: Annotated[Name | None, doc("With model: the server's URL.")] = None
    api_key_env: Annotated[Name | None, doc("With model: the variable that holds the key.")] = None
    params: Annotated[dict[str, Any], doc("With model: sent with each call.")] = {}
    recorded: Annotated[Name | None, doc("The row's field that already holds the response.")] = None
    timeout: Annotated[float, Meta(gt=0), doc("Seconds for one sample.")] = 120
    tool_aliases: Annotated[
        dict[str, str], doc("Maps a tool's reported name to the one that assertions use.")
    ] = {}


class DatasetSpec(Section, kw_only=True):
    """Where the rows come from. Exactly one of path and python."""

    path: Annotated[Name | None, doc("A JSONL, JSON, CSV, TSV or YAML file.")] = None
    python: Annotated[Name | None, doc("file.py:function, which yields rows.")] = None
    input: Annotated[Name | None, doc("The column that holds the input.")] = None
    expected: Annotated[Name | None, doc("The column that holds the reference answer.")] = None
    id: Annotated[Name | None, doc("The column that identifies a row.")] = None
    take: Annotated[Count | None, doc("Use only the first N rows.")] = None


class Price(Section, kw_only=True):
    """US dollars a million tokens."""

    input: NonNegative
    output: NonNegative
    cache_read: Annotated[NonNegative | None, doc("Default: the input price.")] = None
    cache_write: Annotated[NonNegative | None, doc("Default: the input price.")] = None


class GatePolicy(Section, kw_only=True):
    """When the run fails."""

    min_score: Annotated[Share | None, doc("Fail when the suite's score is below this.")] = None
    min_pass_rate: Annotated[Share | None, doc("Fail when the suite's pass rate is below this.")] = None
    max_regressions: Annotated[
        int, Meta(ge=0), doc("Fail when more rows than this are confirmed worse than in the baseline.")
    ] = 0
    max_drop: Annotated[
        Share, doc("Fail when the pass rate or score is confirmed to have dropped by more than this.")
    ] = 0
    max_cost_increase: Annotated[
        NonNegative | None, doc("Fail when cost rose by more than this share: 0.2 is 20%.")
    ] = None
    max_latency_increase: Annotated[
        NonNegative | None, doc("Fail when the median time rose by more than this share.")
    ] = None
    must_pass: Annotated[
        list[str], doc("Tags: fail when a row with one fails any sample, or is removed.")
    ] = []
    accept: Annotated[
        dict[str, Name], doc("{row id: reason} for an intended regression; '*' is the whole suite.")
    ] = {}
    false_alarm_rate: Annotated[
        float, Meta(gt=0, le=0.5), doc("The share of runs in which an unchanged agent may be blocked.")
    ] = 0.05
    max_error_rate: Annotated[Share, doc("Exit 2 when a larger share of the samples is errored.")] = 0.05
    require_baseline: Annotated[bool, doc("Exit 2 when there is no baseline.")] = False


class Spec(Section, kw_only=True):
    """An evalkit suite: an agent, rows to ask it, assertions on its answers, and a gate."""

    name: Annotated[Name | None, doc("Default: the file's name up to the first dot.")] = None
    agent: AgentSpec
    dataset: Annotated[Name | list[Any] | DatasetSpec, doc("A file, an inline list of rows, or a mapping.")]
    samples: Annotated[
        Annotated[int, Meta(ge=1, le=1000)] | Literal["auto"],
        doc("Runs of each row. 1 declares the agent deterministic; auto takes only what the verdict needs."),
    ] = 3
    concurrency: Annotated[int, Meta(ge=1, le=1024), doc("Samples in flight.")] = DEFAULT_CONCURRENCY
    models: Annotated[
        list[Name], doc("Variants, each run and gated: provider/model names, or default for neither.")
    ] = []
    judge: Annotated[ModelSpec, doc("The model that grades answers and plays users.")] = field(
        default_factory=ModelSpec
    )
    embeddings: Annotated[ModelSpec, doc("The model behind `similar`.")] = field(default_factory=ModelSpec)
    prices: Annotated[dict[str, Price], doc("Prices by model name, ahead of litellm's table.")] = {}
    env: Annotated[list[Name], doc("Variables that the suite needs, checked before it runs.")] = []
    paths: Annotated[
        list[Name],
        doc("Globs of all that the agent depends on. While they match the baseline's, the suite is skipped."),
    ] = []
    assertions: Annotated[list[dict[str, Any]], doc("Checked on every row.")] = []
    gate: GatePolicy = field(default_factory=GatePolicy)
