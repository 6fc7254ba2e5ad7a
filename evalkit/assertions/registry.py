"""Every assertion, by the key that names it in a spec."""

from evalkit.assertions import contains, text
from evalkit.assertions.base import Assertion

_CLASSES: tuple[type[Assertion], ...] = (
    contains.Contains,
    contains.NotContains,
    contains.ContainsAll,
    contains.ContainsAny,
    text.Equals,
    text.StartsWith,
    text.EndsWith,
    contains.Matches,
    text.NotEmpty,
    text.LengthBetween,
    text.WordCountBetween,
)

ASSERTIONS: dict[str, type[Assertion]] = {assertion.key: assertion for assertion in _CLASSES}
