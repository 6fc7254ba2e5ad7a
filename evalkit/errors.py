"""The ways in which something can go wrong, each handled at its own level."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_PROBLEMS_SHOWN = 25


class EvalkitError(Exception):
    """No verdict can be reached: exit 2. The message gives the place, the cause and the remedy."""


class Problems(EvalkitError):
    """Several `file:line: what is wrong` messages, reported at once."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = list(dict.fromkeys(problems))
        shown = self.problems[:MAX_PROBLEMS_SHOWN]
        if hidden := len(self.problems) - len(shown):
            shown.append(f"… and {hidden:,} more")
        super().__init__("\n".join(shown))


class MissingSecret(EvalkitError):
    """A variable that a suite needs is not set, as on a fork's pull request."""


class StopRun(EvalkitError):
    """Further calls are pointless or forbidden. What is done is kept and reported."""


class Undecided(Exception):
    """One assertion cannot be decided on one sample: neither a pass nor a regression."""


class AgentFailed(Exception):
    """The agent raised, crashed or timed out: the sample fails with score 0."""


class AgentRefused(AgentFailed):
    """The agent's provider rejected its key (401). The message names the variable where it is known."""


class Bystander(Exception):
    """The call was lost to a neighbour's crash or hang, and may be made again at once."""


class ProviderUnavailable(Exception):
    """A 429, a 5xx or a connection error: worth retrying, and never the agent's failure."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def suggest(word: str, known: Iterable[str]) -> str:
    """A ` Did you mean …?` to append to a message, or nothing."""
    close = get_close_matches(word.lower().replace("-", "_"), list(known), n=1, cutoff=0.7)
    return f" Did you mean '{close[0]}'?" if close else ""
