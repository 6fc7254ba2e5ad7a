"""Reading XML as a stream: no tree is built, no entity is expanded and nothing is fetched."""

from typing import NoReturn

from evalkit.assertions.values import too_deep
from evalkit.errors import Undecided
from evalkit.limits import MAX_NESTING

# The parser goes through all of a DTD's attributes again at each element.
MAX_DECLARED_ATTRIBUTES = 1000


def local_name(tag: str) -> str:
    """Without `prefix:` or `{namespace}`."""
    return tag.rpartition("}")[2].rpartition(":")[2]


class _Reader:
    def __init__(self) -> None:
        self.tags: dict[str, None] = {}
        self.attributes: set[str] = set()
        self._depth = self._declared = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tags[tag] = None
        if attributes:
            self.attributes.update(attributes)
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep("XML")

    def end(self, tag: str) -> None:
        self._depth -= 1

    def declare_attribute(self, *details: object) -> None:
        self._declared += 1
        if self._declared > MAX_DECLARED_ATTRIBUTES:
            raise Undecided(
                f"The XML's DTD declares more than {MAX_DECLARED_ATTRIBUTES:,} attributes, the limit."
            )

    def declare_entity(self, *details: object) -> NoReturn:
        raise ValueError("it declares an entity, and entities are never expanded")

    def check_prefixes(self) -> None:
        for name in (*self.tags, *self.attributes):
            prefix = name.rpartition(":")[0]
            if prefix not in ("", "xml", "xmlns") and f"xmlns:{prefix}" not in self.attributes:
                raise ValueError(f"the prefix of {name} is not declared")


def xml_tags(text: str, *, check_prefixes: bool) -> list[str]:
    """The local names of a document's elements. Raises ValueError for what is not well formed."""
    from xml.parsers import expat

    reader = _Reader()
    parser = expat.ParserCreate()
    parser.specified_attributes = True
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.AttlistDeclHandler = reader.declare_attribute
    parser.EntityDeclHandler = reader.declare_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise ValueError(error) from None
    if check_prefixes:
        reader.check_prefixes()
    return list(dict.fromkeys(map(local_name, reader.tags)))
