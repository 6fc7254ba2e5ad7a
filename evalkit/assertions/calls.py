"""`tool_calls` and `trajectory`: a list of expected calls against those that the agent made."""

from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar

from evalkit.assertions.assignment import best_assignment, longest_in_order
from evalkit.assertions.base import PASSED, Case, Check, Finding
from evalkit.assertions.expected_call import ExpectedCall
from evalkit.assertions.formulas import fields_used, formula, require_names
from evalkit.assertions.kinds import listed, one_or_more, require_some, unreported
from evalkit.assertions.patterns import pattern
from evalkit.assertions.tools import call_names, reported_calls, require_single
from evalkit.assertions.values import Comparison
from evalkit.response import ToolCall
from evalkit.spec.sections import Name, Share, doc
from evalkit.spec.suite import Row, Suite
from evalkit.text import as_text, counted, preview

MAX_CALLS_SHOWN = 3
_GIVEN = ("arguments",)

Candidates = list[list[int]]  # for each expectation, the calls that it accepts


class CallList(Check, kw_only=True):
    verbatim = ("where",)
    manner: ClassVar[str] = ""

    value: Annotated[
        list[Name | ExpectedCall], doc("The expected calls: names, or {name, arguments, where}.")
    ]
    exact: Annotated[bool, doc("A call may have no arguments but those that are listed.")] = False
    extra: Annotated[bool, doc("Whether other calls are allowed. If false, one scores 0.")] = True
    among: Annotated[
        list[Name] | Name | None, doc("Globs of tools' names. Other tools are left out on both sides.")
    ] = None
    ignore_failed: Annotated[
        Name | None, doc("A regular expression. A call in whose result it is found is left out.")
    ] = None
    threshold: Annotated[Share, doc("The share of the expected calls that must be matched.")] = 1

    def __post_init__(self) -> None:
        require_some("among", self.among != [], "list")
        require_single("among", one_or_more(self.among or []))
        if self.extra and not self._expected():
            narrowed = " once `among` has narrowed it" if self.value else ""
            raise ValueError(
                f"{self.key} has an empty list{narrowed}, so it would check nothing. "
                "Add `extra: false` to require that there is no call, or skip such rows with `when`."
            )
        if self.ignore_failed:
            pattern(self.ignore_failed)

    def matched(self, candidates: Candidates) -> int:
        raise NotImplementedError

    def describe(self) -> str:
        if not (expected := self._expected()):
            return "calls no tool" + (f" among {listed(one_or_more(self.among))}" if self.among else "")
        return f"calls {'' if self.extra else 'only '}{listed([call.name for call in expected])}{self.manner}"

    def validate(self, row: Row, suite: Suite) -> None:
        for where in self._conditions():
            require_names(formula(where), _GIVEN, row)

    def cannot_fail(self) -> bool:
        return self.extra and self.threshold == 0

    def fingerprint(self, row: Row, suite: Suite) -> Any:
        return [fields_used(formula(where), _GIVEN, row, suite) for where in self._conditions()] or None

    def check(self, case: Case) -> Finding:
        expected, calls = self._expected(), self._made(case)
        comparison = Comparison(subset=not self.exact, cells=case.row.cells)
        named: dict[str, list[int]] = {}
        for index, call in enumerate(calls):
            named.setdefault(call.name, []).append(index)
        sure = [
            [index for index in named.get(want.name, ()) if want.accepts(calls[index], comparison, case)]
            for want in expected
        ]
        passed, score = self._grade(sure, len(calls))
        if passed:
            return PASSED if score == 1 else Finding(True, score=score)
        possible = [
            sorted(
                {*accepted, *(index for index in named.get(want.name, ()) if calls[index].arguments is None)}
            )
            for want, accepted in zip(expected, sure, strict=True)
        ]
        if possible != sure and self._grade(possible, len(calls))[0]:
            raise unreported("its calls' arguments", "`arguments` with each call, or assert on names only")
        return Finding(False, self._explain(expected, calls, sure, comparison, case), score)

    def _conditions(self) -> list[str]:
        return [call.where for call in self.value if isinstance(call, ExpectedCall) and call.where]

    def _counts(self, name: str) -> bool:
        return self.among is None or any(fnmatchcase(name, glob) for glob in one_or_more(self.among))

    def _expected(self) -> list[ExpectedCall]:
        calls = [ExpectedCall(call) if isinstance(call, str) else call for call in self.value]
        return calls if self.among is None else [call for call in calls if self._counts(call.name)]

    def _made(self, case: Case) -> list[ToolCall]:
        trace = reported_calls(case)
        calls = trace if self.among is None else [call for call in trace if self._counts(call.name)]
        if not (self.ignore_failed and calls):
            return calls
        # Beside calls that have a result, a call without one returned nothing.
        if all(call.result is None for call in trace):
            raise unreported("its calls' results", "`result` with each call, or remove `ignore_failed`")
        failed = pattern(self.ignore_failed).occurs_in
        return [call for call in calls if call.result is None or not failed(as_text(call.result))]

    def _grade(self, candidates: Candidates, made: int) -> tuple[bool, float]:
        if not self.extra and len(best_assignment(candidates)) < made:
            return False, 0.0
        score = self.matched(candidates) / len(candidates) if candidates else 1.0
        return score >= self.threshold, score

    def _explain(
        self,
        expected: list[ExpectedCall],
        calls: list[ToolCall],
        candidates: Candidates,
        comparison: Comparison,
        case: Case,
    ) -> str:
        assigned = best_assignment(candidates)
        taken = set(assigned.values())
        spare = [call for index, call in enumerate(calls) if index not in taken]
        problems = []
        for want in [want for index, want in enumerate(expected) if index not in assigned][:MAX_CALLS_SHOWN]:
            if near := next((call for call in spare if call.name == want.name), None):
                spare.remove(near)
                problems.append(
                    f"Expected {want}; found a call in which {want.objection(near, comparison, case)}"
                )
            else:
                named_so = any(call.name == want.name for call in calls)
                found = "no further call to that tool" if named_so else call_names(calls)
                problems.append(f"Expected {want}; found {found}")
        if spare and not self.extra:
            shown = ", ".join(map(_shown, spare[:MAX_CALLS_SHOWN]))
            problems.append(f"Expected no {'other ' * bool(expected)}call; found {len(spare):,}: {shown}")
        matched = self.matched(candidates)
        if matched < len(assigned):
            problems.append(
                f"Expected the order {listed([want.name for want in expected])}; found {call_names(calls)}"
            )
        if matched < len(expected):
            problems.insert(0, f"Matched {matched:,} of {counted(len(expected), 'call')}{self.manner}")
        if left_out := len(reported_calls(case)) - len(calls):
            problems.append(f"`among` or `ignore_failed` left out {counted(left_out, 'call')}")
        return ". ".join(problems)


def _shown(call: ToolCall) -> str:
    return preview(call.name, 80) + ("" if call.arguments is None else f"({preview(call.arguments, 120)})")


class ToolCalls(CallList, kw_only=True):
    """Scores the share of the expected calls that the agent made, in any order. Each needs its own call."""

    key = "tool_calls"

    def matched(self, candidates: Candidates) -> int:
        return len(best_assignment(candidates))


class Trajectory(CallList, kw_only=True):
    """Scores the share of the expected calls that the agent made in this order. Others may come between."""

    key = "trajectory"
    manner = " in order"

    def matched(self, candidates: Candidates) -> int:
        return longest_in_order(candidates)
