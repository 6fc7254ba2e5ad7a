"""`--max-cost`."""

from collections.abc import Iterable

from evalkit.errors import EvalkitError
from evalkit.runner.job import Job
from evalkit.runs.records import Sample, Spend

_ADD_PRICE = "Add it under `prices` in the spec, or drop --max-cost."


class Budget:
    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._spent = 0.0
        self._unknown = ""

    def check_prices(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            names = [model.model for model in job.grading_models]
            names += [job.agent_model] if job.suite.spec.agent.model else []
            for name in filter(None, names):
                if job.services.prices.lookup(name) is None:
                    raise EvalkitError(
                        f"{job.suite.where('prices')}: --max-cost cannot be kept, because the price of"
                        f" {name} is unknown. {_ADD_PRICE}"
                    )

    def add(self, spend: Spend) -> None:
        self._spent += spend.judge_usd + (spend.agent_usd or 0 if spend.agent_calls else 0)

    def charge(self, sample: Sample) -> None:
        self.add(sample.spend)
        if sample.spend.judge_unpriced:
            self._unknown = f"the cost of a judge's call is unknown. {_ADD_PRICE}"
        elif sample.response and sample.spend.agent_calls and sample.spend.agent_usd is None:
            self._unknown = (
                f"the price of {sample.response.model} is unknown. {_ADD_PRICE}"
                if sample.response.model and sample.response.usage
                else "the agent reports no cost. Return `cost_usd` (0 if it is free), or `usage` and `model`."
            )

    @property
    def spent_reason(self) -> str:
        """Why no further sample may start, if so."""
        if self._unknown:
            return f"--max-cost cannot be kept, because {self._unknown}"
        if self._spent >= self._limit - 1e-12:
            return (
                f"--max-cost of ${self._limit:g} was reached (${self._spent:.4g} spent)."
                " Raise it and continue with --resume."
            )
        return ""
