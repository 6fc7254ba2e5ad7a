"""The docs' examples, for the tests that run them."""

import re

from tests.support.project import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def code_blocks(page, language):
    """The fenced blocks of one language in a page, given by its path from the repository's root."""
    return re.findall(rf"^```{language}\n(.*?)^```$", (REPOSITORY / page).read_text(), re.M | re.S)
