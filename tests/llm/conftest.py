import asyncio

import msgspec
import pytest

from evalkit.assertions.base import Case, Services
from evalkit.assertions.registry import ASSERTIONS
from evalkit.llm.cache import Cache
from evalkit.llm.gateway import Gateway
from evalkit.llm.models import Models
from evalkit.llm.prices import Prices
from evalkit.masking import secrets
from evalkit.response import Response
from evalkit.runs.records import Spend
from evalkit.spec.sections import Spec
from evalkit.spec.suite import Row, Suite
from tests.support.model_server import ModelServer


@pytest.fixture(scope="session")
def _running_litellm():
    """One process for all tests, since importing litellm takes seconds."""
    gateway = Gateway()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        yield runner, gateway
        runner.run(gateway.close())


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def bench(_running_litellm, server, tmp_path):
    bench = Bench(*_running_litellm, server, tmp_path)
    yield bench
    bench.models.cache.close()
    secrets.cache_clear()


class Bench:
    """Assertions and agents, without the runner, against `server` through the real litellm."""

    def __init__(self, runner, gateway, server, root):
        self._runner, self._gateway, self._server, self.root = runner, gateway, server, root
        self.models = Models(Cache.disabled(), gateway)
        self.spend = Spend()
        self.configure()

    def configure(self, cache=None, **spec):
        """Starts afresh, as a new run does."""
        self.models.cache.close()
        secrets.cache_clear()
        self.models = Models(cache or Cache.disabled(), self._gateway)
        usual = {
            "agent": {"recorded": "output"},
            "judge": self._server.spec(),
            "embeddings": self._server.spec(),
        }
        spec = msgspec.convert({**usual, "dataset": [], **spec}, Spec)
        self.suite = Suite("demo", self.root / "demo.eval.yaml", "demo.eval.yaml", spec, "", {})
        self.services = Services(self.suite, self.models, Prices(spec.prices, self.root), None)

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def assertion(self, entry):
        (key, value), *options = entry.items()
        return msgspec.convert({"value": value, **dict(options)}, ASSERTIONS[key])

    def row(self, **fields):
        return Row("a", 1, fields)

    def checking(self, entry, answer="Paris.", index=0, **fields):
        response = answer if isinstance(answer, Response) else Response(answer)
        row = self.row(**{"input": "What is the capital of France?", **fields})
        return self.assertion(entry).check(Case(response, row, None, index, self.spend, self.services))

    def check(self, *args, **options):
        return self.run(self.checking(*args, **options))

    def check_all(self, entry, answers):
        """All at once. Each outcome is a finding or the error raised."""

        async def check():
            return await asyncio.gather(
                *(self.checking(entry, each) for each in answers), return_exceptions=True
            )

        return self.run(check())
