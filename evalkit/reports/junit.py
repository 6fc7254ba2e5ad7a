"""`junit.xml`: a case for each row and for each rule of the gate. Only what blocks the merge fails."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

from junit_xml import TestCase, TestSuite

from evalkit.gate.evidence import SuiteEvidence
from evalkit.reports import examples, wording
from evalkit.reports.escaping import one_line, printable
from evalkit.reports.groups import blocking_failures
from evalkit.runs.run import Run
from evalkit.runs.summary import RowSummary, Rule, SuiteSummary, Verdict
from evalkit.text import preview

# So many rows that block, and so many that do not, show their input and answers. GitLab reads up to 30 MB.
ROWS_IN_FULL = 500
TEXT_LENGTH = 600
NAME_LENGTH = 200
_BATCH = 1000  # cases in memory at once
_COUNTS = ("tests", "failures", "errors", "skipped")


def write_junit(run: Run, path: Path) -> None:
    total_seconds = 0.0
    totals: Counter[str] = Counter()
    parts: list[bytes] = []
    for name, suite_cases in _Cases(run).by_suite():
        counts, seconds, body = _serialise(suite_cases)
        totals.update(counts)
        total_seconds += seconds
        parts += [_start("testsuite", name, counts, seconds), *body, b"</testsuite>\n"]
    del totals["skipped"]  # the usual schema forbids it on the root
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="utf-8"?>\n')
        file.write(_start("testsuites", "evalkit", {key: totals[key] for key in _COUNTS[:3]}, total_seconds))
        file.writelines(parts)
        file.write(b"</testsuites>\n")


def _serialise(cases: Iterator[Any]) -> tuple[dict[str, int], float, list[bytes]]:
    """In batches: the library's own writer holds the whole document several times over."""
    counts, seconds, body = dict.fromkeys(_COUNTS, 0), 0.0, []
    while batch := list(islice(cases, _BATCH)):
        element = TestSuite("", batch).build_xml_doc()
        for key in _COUNTS:
            counts[key] += int(element.get(key))
        seconds += float(element.get("time"))
        for case in element:
            case.attrib.setdefault("time", "0")  # some readers show NaN without it
            case.tail = "\n"
        element.tag = None  # ElementTree then writes only the children
        body.append(tostring(element, encoding="unicode").encode())
    return counts, seconds, body


def _start(tag: str, name: str, counts: dict[str, int], seconds: float) -> bytes:
    element = Element(
        tag, {"name": name, "time": f"{seconds:.3f}"} | {key: str(n) for key, n in counts.items()}
    )
    return tostring(element, encoding="unicode").removesuffix(" />").encode() + b">\n"


def _name(text: str) -> str:
    """Readers drop a case whose name repeats, so a name that had to change gets a digest of the original."""
    if len(text) <= NAME_LENGTH and text.isprintable() and text == text.strip():
        return preview(text, NAME_LENGTH)
    digest = sha256(text.encode(errors="surrogatepass")).hexdigest()[:8]
    return f"{one_line(preview(text, NAME_LENGTH))} [{digest}]"


def _mark(case: Any, verdict: Verdict, kind: str, message: str, body: str) -> Any:
    message = one_line(message)
    body = f"{message}\n{printable(body)}".strip()  # GitLab shows only the body
    if verdict == "fail":
        case.add_failure_info(message, body, kind)
    elif verdict == "error":
        case.add_error_info(message, body, kind)
    elif verdict == "skipped":
        case.add_skipped_info(message, body)
    else:
        case.stdout = body
    return case


class _Cases:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._in_full: Counter[bool] = Counter()

    def by_suite(self) -> Iterator[tuple[str, Iterator[Any]]]:
        summary = self.run.summary
        for suite in summary.suites:
            name = _name(suite.name if suite.variant is None else f"{suite.name} [{suite.variant}]")
            rules = suite.rules or [self._in_place_of_rules(suite)]
            yield name, chain(_rules(name, rules), self._rows(name, suite))
        if summary.verdict == "error" and all(suite.verdict != "error" for suite in summary.suites):
            why = summary.stopped or " ".join(summary.warnings) or wording.headline(summary)
            yield "evalkit", _rules("evalkit", [Rule("complete", "error", why)])

    def _in_place_of_rules(self, suite: SuiteSummary) -> Rule:
        why = wording.headline(self.run.summary) if self.run.summary.dry_run else " ".join(suite.warnings)
        return Rule("complete", suite.verdict, why or wording.VERDICTS[suite.verdict])

    def _rows(self, classname: str, suite: SuiteSummary) -> Iterator[Any]:
        evidence, failures = self.run.suites[suite.key], blocking_failures(suite)
        return (self._row(classname, evidence, row, row.id in failures) for row in suite.rows)

    def _row(self, classname: str, evidence: SuiteEvidence, row: RowSummary, fails: bool) -> Any:
        found = evidence.rows[row.id]
        seconds = sum([outcome.seconds or 0 for outcome in found.current])
        case = TestCase(_name(row.id), classname, seconds)
        verdict: Verdict
        if row.blocks:
            verdict = "fail" if fails else "error"
        elif row.passed and not (row.failed or row.errored) and row.status not in ("regressed", "suspect"):
            return case
        else:
            verdict = "skipped"
        message = f"{wording.STATUSES[row.status].capitalize()}."
        if row.status == "not_run":
            return _mark(case, verdict, row.status, message, "")
        message = f"{message[:-1]}: {wording.tally(row, self.run.summary)}."
        if not row.blocks:
            message += " This row does not block the merge."
        lines = [wording.location(evidence.plan, found.record)]
        self._in_full[row.blocks] += 1
        if self._in_full[row.blocks] <= ROWS_IN_FULL:
            lines += (
                f"{fact.label}: {fact.text}" for fact in examples.facts(self.run, row, found, TEXT_LENGTH)
            )
        elif names := examples.failing_checks(found):
            lines.append(f"Failed: {names}")
        return _mark(case, verdict, row.status, message, "\n".join(lines))


def _rules(suite: str, rules: Iterable[Rule]) -> Iterator[Any]:
    seen: Counter[str] = Counter()
    for rule in rules:
        seen[rule.rule] += 1
        name = f"gate: {rule.rule}" + (f" ({seen[rule.rule]})" if seen[rule.rule] > 1 else "")
        body = preview(f"{rule.remedy}\n{rule.paste}", 10_000)
        yield _mark(
            TestCase(_name(name), f"{suite}.gate"), rule.verdict, rule.rule, preview(rule.message, 2000), body
        )
