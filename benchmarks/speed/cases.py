"""One small project for each feature, at any number of rows."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

import yaml

Row = dict[str, Any]
_SENTENCE = (
    "your parcel left our depot on Tuesday and should reach you within 3 working days, though snow "
    "near the café at 12 Mill Lane may delay it; we apologise and will refund £4.50 of the fee"
)
WORDS = _SENTENCE.split()
AGENT = """
import json

def answer(text):
    return "Right: " + text

def routed(text, provider=None, model=None):
    return "Right: " + text

async def answer_later(text):
    return "Right: " + text

def busy(text):
    return f"Right: {sum(range(200_000))}"

def score(response, row):
    return len(response.output) > 5

def rows():
    return map(json.loads, open("evals/rows.jsonl"))
"""


@dataclass(frozen=True)
class Case:
    name: str
    spec: dict[str, Any] = field(default_factory=dict)
    large: int = 10_000  # rows
    row: Callable[[Row], Row] = lambda row: row
    command: tuple[str, ...] = ("run",)
    before: tuple[tuple[str, ...], ...] = ()  # commands that are not timed
    edit: dict[str, str] = field(default_factory=dict)  # files that change after those
    exit_code: int = 0
    suites: int = 1  # copies of the spec

    def files(self, count: int) -> dict[str, str]:
        spec = {
            "agent": {"python": "agent.py:answer"},
            "dataset": "rows.jsonl",
            "assertions": [{"contains": "Right"}],
            **self.spec,
        }
        name = spec["dataset"] if isinstance(spec["dataset"], str) else "rows.jsonl"
        rows = [self.row(row) for row in _questions(count)]
        specs = {f"evals/suite-{number}.eval.yaml": json.dumps(spec) for number in range(self.suites)}
        return {**specs, "evals/agent.py": AGENT, f"evals/{name}": _saved(rows, name)}


def _questions(count: int) -> Iterator[Row]:
    random = Random(0)
    for number in range(count):
        yield {"id": f"r{number}", "input": " ".join(random.choices(WORDS, k=20)) + f" A{number}?"}


def _saved(rows: list[Row], name: str) -> str:
    if name.endswith(("csv", "tsv")):
        table = io.StringIO()
        writer = csv.DictWriter(table, rows[0], dialect="excel-tab" if name.endswith("tsv") else "excel")
        writer.writeheader()
        writer.writerows(rows)
        return table.getvalue()
    if name.endswith("yaml"):
        return yaml.dump(rows, Dumper=yaml.CSafeDumper, allow_unicode=True)
    return json.dumps(rows, indent=1) if name.endswith("json") else "\n".join(map(json.dumps, rows))


def _prose(row: Row) -> Any:
    return " ".join(Random(row["id"]).choices(WORDS, k=180))  # about 1 kB


def _order(row: Row) -> Any:
    items = [{"sku": f"{row['id']}-{number}", "price": number + 0.5} for number in range(20)]
    return json.dumps({"order": {"id": "AB12", "status": "shipped", "items": items}})


def _markup(row: Row) -> Any:
    return "<order>" + f"<item sku='{row['id']}'>parcel</item>" * 30 + "<total>3</total></order>"


def _trace(row: Row) -> Any:
    names = ["verify", *["get_order"] * 8, "refund"]
    calls = [{"name": name, "arguments": {"id": row["id"], "amount": 20}, "result": "ok"} for name in names]
    usage = {"input_tokens": 900, "output_tokens": 80, "cache_read_tokens": 800}
    facts = {"model": "gpt-4.1", "provider": "openai", "failovers": [], "steps": 3, "seconds": 1}
    return {"output": "Done.", "tool_calls": calls, "usage": usage, **facts}


def _checks(
    name: str, answer: Callable[[Row], Any], *assertions: Any, large: int = 10_000, **spec: Any
) -> Case:
    spec = {"agent": {"recorded": "answer"}, "assertions": assertions, **spec}
    return Case(f"Assertions: {name}", spec, large, lambda row: {**row, "answer": answer(row)})


def _command(name: str, *command: str, **more: Any) -> Case:
    return Case(f"Command: {name}", command=command, **more)


def cases(model_url: str) -> Iterator[Case]:
    """The server at `model_url` answers at once."""
    model = {"model": "openai/gpt-4.1-mini", "api_base": model_url}
    passes = {"assertions": [{"not_empty": True}]}
    yield Case("Agent: python")
    yield Case("Agent: python, async", {"agent": {"python": "agent.py:answer_later"}})
    yield Case("Agent: python, CPU-bound", {"agent": {"python": "agent.py:busy"}}, 1_000)
    yield Case("Agent: command", {"agent": {"command": ["echo", "Right"]}}, 1_000)
    http = {"url": f"{model_url}/chat/completions", "body": {"model": "m", "messages": "{{ messages }}"}}
    yield Case("Agent: http", {"agent": {"http": http}, **passes})
    yield Case("Agent: model", {"agent": model, **passes}, 1_000)
    yield Case("Agent: recorded", {"agent": {"recorded": "input"}, **passes})
    yield Case("Agent: python, three turns", row=lambda row: {**row, "turns": ["And then?", "Thanks."]})
    yield Case("Agent: python, in 50 suites", large=200, suites=50)
    variants = {"agent": {"python": "agent.py:routed"}, "models": [f"acme/{number}" for number in range(5)]}
    yield Case("Agent: python, 5 variants", variants, 2_000)

    for suffix in ("json", "csv", "tsv", "yaml"):
        yield Case(f"Dataset: {suffix}", {"dataset": f"rows.{suffix}"})
    yield Case("Dataset: python", {"dataset": {"python": "agent.py:rows"}})

    text = [
        {"contains_any": WORDS, "whole_word": True},
        {"matches": r"\w+ \w+"},
        {"not_contains": "{{ id }}"},
    ]
    yield _checks("text", _prose, *text, {"word_count_between": [9, 999]})
    yield _checks("JSON", _order, {"has_key": "order.items.0"}, {"key_equals": {"order.status": "shipped"}})
    item = {"required": ["sku"], "properties": {"sku": {"type": "string"}, "price": {"minimum": 0}}}
    schema = {"properties": {"order": {"properties": {"items": {"type": "array", "items": item}}}}}
    yield _checks("json_schema", _order, {"json_schema": schema})
    yield _checks("XML", _markup, {"valid_xml": True}, {"xml_has_tag": "total"})
    refund = {"name": "refund", "arguments": {"id": "{{ id }}"}}
    yield _checks("tools", _trace, {"tool_calls": ["verify", refund]}, {"trajectory": ["verify", "refund"]})
    usage = [
        {"cost_below": 1},
        {"tokens_below": 2000},
        {"model_used": "gpt-4.1"},
        {"did_not_fail_over": True},
    ]
    yield _checks("usage and routing", _trace, *usage)
    yield _checks("no_pii", _prose, {"no_pii": True}, gate={"min_score": 0})
    yield _checks("no_blocked_words", _prose, {"no_blocked_words": True})
    yield _checks("spelling", _prose, {"spelling": "british"})
    yield _checks("expr", _trace, {"expr": "usage.output_tokens < 500 and tool_calls | length > 2"})
    yield _checks("python", _prose, {"python": "agent.py:score"})
    yield _checks("judge", _prose, {"judge": "Is polite."}, large=1_000, judge=model)
    yield _checks("similar", _prose, {"similar": "A parcel."}, embeddings=model)

    main = ("run", "--out", "main")
    broken = {"evals/agent.py": AGENT.replace("Right", "Wrong")}
    yield _command("run, with a baseline", "run", "--baseline", "main", before=(main,))
    yield _command(
        "run, every row broken", "run", "--baseline", "main", before=(main,), edit=broken, exit_code=1
    )
    yield _command("run --verbose", "run", "--verbose")
    yield _command("run --scores-only", "run", "--scores-only")
    yield _command("run --dry-run", "run", "--dry-run")
    yield _command("run --resume", *main, "--resume", before=(main,))
    yield _command("validate", "validate")
    yield _command("baseline", "baseline", before=(main,))
    yield _command("compare", "compare", "main", "change", before=(main, ("run", "--out", "change")))
    shards = tuple(("run", "--shard", f"{index}/2", "--out", f"part{index}") for index in (1, 2))
    yield _command("merge", "merge", "part1", "part2", before=shards)
    yield _command("init", "init")
    yield _command("prices", "prices", spec={"judge": model}, before=(main,))
    yield _command("ping", "ping", spec={"judge": model})
    labels = ("calibrate", "evals/rows.jsonl", "--criteria", "Is polite.")
    yield _command(
        "calibrate",
        *labels,
        spec={"judge": model},
        large=1_000,
        row=lambda row: {**row, "output": _prose(row), "label": "pass"},
    )
