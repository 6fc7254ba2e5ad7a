"""The Style family: British or American spelling."""

import re
from typing import Annotated, Literal

from msgspec import field

from evalkit.assertions.base import PASSED, Case, Finding
from evalkit.assertions.kinds import TextCheck
from evalkit.assertions.wording import searchable, words
from evalkit.spec.sections import doc

MAX_WORDS_SHOWN = 8
# Code, links, tags, JSON keys and identifiers are spelt as their makers spelt them.
_CODE = re.compile(r'```.*?(?:```|\Z)|`[^`\n]*+`|<[a-z][^<>]*+>|"[\w-]++"(?=:)', re.DOTALL)
_MACHINE_NAME = re.compile(r"://|[^\W_](?:[@=]|_++|\.(?=[a-z]{2}))[^\W_]")


class Spelling(TextCheck, kw_only=True):
    """Passes when the answer has no word in the other country's spelling. Code and links are skipped."""

    key = "spelling"
    value: Annotated[Literal["british", "american"], doc("The spelling that the answer must keep to.")]
    allow: Annotated[list[str], doc("Words or names that may be spelt the other way: Pearl Harbor.")] = field(
        default_factory=list
    )

    def describe(self) -> str:
        return f"uses {self.value.title()} spelling"

    def check(self, case: Case) -> Finding:
        from evalkit.assertions.spellings import CORRECTIONS

        corrections = CORRECTIONS[self.value]
        text = searchable(self.read(case), True)
        if corrections.keys().isdisjoint(words(text)):
            return PASSED
        wrong = [word for word in dict.fromkeys(words(self._prose(text))) if word in corrections]
        if not wrong:
            return PASSED
        shown = ", ".join(f'"{word}" for "{corrections[word]}"' for word in wrong[:MAX_WORDS_SHOWN])
        more = f" and {len(wrong) - MAX_WORDS_SHOWN:,} more" if len(wrong) > MAX_WORDS_SHOWN else ""
        return Finding(False, f"Expected {self.value.title()} spelling; found {shown}{more}")

    def _prose(self, text: str) -> str:
        tokens = _CODE.sub(" ", text).split()
        text = " ".join([token for token in tokens if token.isalpha() or not _MACHINE_NAME.search(token)])
        for name in self.allow:
            text = re.sub(rf"(?<!\w){re.escape(searchable(name, True))}(?!\w)", " ", text)
        return text
