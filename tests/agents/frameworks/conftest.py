import os
from pathlib import Path

import msgspec
import pytest

from evalkit.response import Response
from tests.agents.frameworks.forecaster import forecast
from tests.support.model_server import ModelServer
from tests.support.project import REPOSITORY

NO_CALLING_HOME = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "LITELLM_MODE": "PRODUCTION",
    "OTEL_SDK_DISABLED": "true",
}


@pytest.fixture
def ask(project):
    """Runs an entrypoint in this folder over {id: row}, for {id: its response, or why there is none}."""
    python = Path(
        os.environ.get("EVALKIT_TEST_FRAMEWORKS_PYTHON") or REPOSITORY / ".venv-frameworks/bin/python"
    )
    if not python.exists():
        pytest.skip("install requirements/frameworks.txt into .venv-frameworks")

    def run(entry, rows):
        project.suite(
            {"python": str(Path(__file__).parent / entry)},
            [{"id": name, **row} for name, row in rows.items()],
            samples=1,
            concurrency=1,
        )
        with ModelServer(forecast) as server:
            project.env.update(NO_CALLING_HOME, MODEL_SERVER=server.url)
            finished = project.run("--python", python, timeout=600)
        assert (finished.folder / "samples.jsonl").exists(), finished.output
        return {
            sample["row"]: sample.get("error")
            or msgspec.convert({**sample["response"], "seconds": None}, Response)
            for sample in finished.samples
        }

    return run
