"""The samples of a suite's baseline, from all the runs that count together."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from evalkit.limits import MAX_POOLED_RUNS
from evalkit.runner.digests import digest
from evalkit.runner.pairing import Source
from evalkit.runs.records import Sample
from evalkit.runs.run import BASELINE, SAMPLES


class _Model(Struct, gc=False):
    model: str | None = None


class _Served(Struct, kw_only=True, gc=False):
    suite: str
    variant: str | None = None
    run: str = ""
    response: _Model | None = None


class Pool:
    def __init__(self, sources: list[Source]) -> None:
        self._files = [
            (source, name)
            for source in sources
            for name in ((SAMPLES, BASELINE) if source.suite.same_as_baseline else (SAMPLES,))
        ]
        self._judged = sources[0].suite.judge_model is not None
        self.runs = [sources[0].run.plan.info.id]
        self.model_changed = False
        if len(self._files) > 1:
            models = self._serving_models()
            newest = models[self.runs[0]]
            self.model_changed = any(served != newest for served in models.values())
            self.runs = [run for run, served in models.items() if served == newest][:MAX_POOLED_RUNS]

    def samples(self) -> Iterator[Sample]:
        """Each with `run` set."""
        first_file: dict[str, int] = {}  # a run may be both named and carried inside a later one
        drawn: dict[str, str] = {}
        for number, (source, name) in enumerate(self._files):
            key, own_id = source.suite.key, source.run.plan.info.id
            for _, sample in source.run.lines(name, Sample):
                sample.run = sample.run or own_id
                if (sample.suite, sample.variant) != key or sample.run not in self.runs:
                    continue
                if first_file.setdefault(sample.run, number) != number:
                    continue
                if self._judged and len(self.runs) > 1 and sample.response:
                    # A cached verdict is one draw, however many runs have reused it.
                    draw = digest((sample.row, sample.index, sample.response.output, sample.results))
                    fresh = name == BASELINE or sample.spend.judge_calls > 0
                    # The run that paid for the draw may come after one that reused it.
                    if (not fresh and draw in drawn) or (fresh and drawn.get(draw) == "reused"):
                        drawn[draw] = "paid" if fresh else drawn[draw]
                        continue
                    drawn[draw] = "paid" if fresh else "reused"
                yield sample

    def _serving_models(self) -> dict[str, set[str]]:
        models: dict[str, set[str]] = defaultdict(set, {self.runs[0]: set()})
        for source, name in self._files:
            for _, sample in source.run.lines(name, _Served):
                if (sample.suite, sample.variant) == source.suite.key:
                    served = models[sample.run or source.run.plan.info.id]
                    if sample.response and sample.response.model:
                        served.add(sample.response.model)
        return models
