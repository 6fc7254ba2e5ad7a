"""Builds the kind of agent that a spec names. Each is imported only when it is used."""

from evalkit.agents.base import Agent
from evalkit.agents.host import Host
from evalkit.assertions.base import Services


def build_agent(services: Services, host: Host) -> Agent:
    suite = services.suite
    kind = suite.spec.agent
    if kind.python:
        from evalkit.agents.python import PythonAgent

        return PythonAgent(suite, host)
    if kind.command:
        from evalkit.agents.command import CommandAgent

        return CommandAgent(suite, host)
    if kind.http:
        from evalkit.agents.http import HttpAgent

        return HttpAgent(suite, host)
    if kind.model:
        from evalkit.agents.model import ModelAgent

        return ModelAgent(services)
    from evalkit.agents.recorded import RecordedAgent

    return RecordedAgent(suite)
