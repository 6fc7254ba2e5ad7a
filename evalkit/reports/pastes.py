"""The lines that a reader can paste into a spec to settle a rule."""

from typing import Any, NamedTuple

from evalkit.gate.rules.wording import gate_yaml
from evalkit.runs.run import Run
from evalkit.text import preview

_LENGTH = 12_000


class Paste(NamedTuple):
    invitation: str  # ends where the spec's path follows
    spec: str
    yaml: str


def find_pastes(run: Run) -> list[Paste]:
    """One for each spec and purpose: its variants and rules share one `gate:`, which may not be repeated."""
    specs = {suite.key: suite.spec for suite in run.plan.suites}
    found: dict[tuple[str, str], list[str]] = {}
    for suite in run.summary.suites:
        for rule in suite.rules:
            if rule.paste:
                occasion = "To gate on a floor instead" if rule.rule == "all_pass" else "If this is intended"
                found.setdefault((occasion, specs[suite.key]), []).append(rule.paste)
    return [
        Paste(f"{occasion}, merge these lines into", preview(spec), preview(_merged(texts), _LENGTH))
        for (occasion, spec), texts in found.items()
    ]


def _merged(texts: list[str]) -> str:
    """Every accepted row, and the lowest floor."""
    if len(set(texts)) == 1:
        return texts[0]
    import yaml

    settings: dict[str, Any] = {}
    try:
        for text in texts:
            for key, value in yaml.safe_load(text)["gate"].items():
                earlier = settings.get(key, value)
                settings[key] = earlier | value if key == "accept" else min(earlier, value)
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):
        return texts[0]  # a stored summary may have been edited, or masked into something else
    return gate_yaml(settings)
