"""Keeps one comment on a pull request up to date."""

import re
from typing import NamedTuple
from urllib.parse import quote

from evalkit.github.records import Comment
from evalkit.github.rest import GitHub
from evalkit.github.runner import say
from evalkit.github.transport import GitHubError

# GitHub allows 65,536 characters. The rest is for the marker and a line about forks.
REPORT_LIMIT = 64_000
_ACTIONS_BOT = "github-actions[bot]"


class Origin(NamedTuple):
    """Whose comment it is, and which run wrote it."""

    workflow: str
    artifact: str
    commit: str
    run: int

    @property
    def marker(self) -> str:
        return f"<!-- {quote(f'{self.artifact} {self.workflow}', safe=' ').replace('--', '-%2D')} "


def post_comment(github: GitHub, number: int, origin: Origin, report: str, *, relayed: bool = False) -> None:
    """Never replaces a newer run's report. A `relayed` one also gives way to what its run posted itself."""
    stamp = f"{origin.marker}{origin.commit} {origin.run}"
    heading = f"{stamp} relayed -->\n" if relayed else f"{stamp} -->\n"
    existing = _find_own(github, number, origin.marker)
    if existing and relayed and existing.body.startswith(f"{stamp} -->"):
        say("This run has already commented.")
    elif existing and _is_newer(github, number, existing, origin):
        say("A newer run has already commented, so its comment stays.")
    elif not (existing and _edit(github, existing, heading + report)):
        github.add_comment(number, heading + report)


def _find_own(github: GitHub, number: int, marker: str) -> Comment | None:
    """Anyone can write the marker, so the author must match too."""
    own_login = None
    for comment in github.comments(number):
        if comment.user and comment.body.startswith(marker):
            if comment.user.login == _ACTIONS_BOT:
                return comment
            own_login = own_login or _own_login(github)
            if comment.user.login in (own_login, f"{own_login}[bot]"):
                return comment
    return None


def _own_login(github: GitHub) -> str:
    try:
        return github.own_login()
    except GitHubError:
        return _ACTIONS_BOT


def _is_newer(github: GitHub, number: int, comment: Comment, origin: Origin) -> bool:
    written = re.match(r"(\w+) (\d+) ", comment.body.removeprefix(origin.marker))
    if not written:
        return False
    commit, run = written[1], int(written[2])
    # A run keeps its id when it is re-run, so ids follow the order of the pushes.
    if run > origin.run:
        return True
    return commit != origin.commit and commit == github.pull_request(number).head.sha


def _edit(github: GitHub, comment: Comment, body: str) -> bool:
    try:
        github.edit_comment(comment, body)
    except GitHubError as error:
        if error.status != 404:
            raise
        return False  # deleted since it was listed
    return True
