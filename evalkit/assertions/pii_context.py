"""What stands around a number: often all that tells personal data from an order or a version."""

import re

Span = tuple[int, int]

# A number is not part of a longer word, code or decimal.
ENDS = r"(?![^\W_]|[-.]\d)"

_LABEL_LENGTH = 40
_FILLER = r"(?:[\W_]|number|num|no|nr|id|code|ref|is|was)*$"
_REFERENCE = re.compile(
    r"(?<![a-z])(?:order|invoice|tracking|ticket|case|booking|confirmation|reservation|transaction|shipment"
    r"|receipt|serial|part|item|model|version|build|reference|ref|sku|isbn|imei|ean|upc|rma|po)s?" + _FILLER
)
_PERSONAL = re.compile(r"\b(?:card|visa|mastercard|amex|call|phone|ring|dial|text)\b(?![^.!?\n]*[.!?\n]\s)")
_NAMES_A_NUMBER = re.compile(r"#|number|\bno\b|\bid\b")
_VERSION = re.compile(
    r"(?<![a-z])(?:versions?|ver|v|releases?|build|firmware|revision|rev|section|clause|patch|driver|sdk"
    r"|(?:up|down)grad(?:e|ed|ing)|updat(?:e|ed|ing))(?![a-z])"
    r"(?:[\W\d_]|number|is|was|now|from|to|and|or)*$|(?:[=~]=|[a-z]/|[a-z]-)$"
)
_NETWORK = re.compile(r"(?<![a-z])(?:ip|ipv4|address|addr|host|dns)(?![a-z])|://")


def starts(first: str) -> str:
    """A number's first character. With the look-behind after it, a search can skip ahead to it."""
    return rf"{first}(?<![^\W_].)(?<!\d[-.].)(?<![A-Z]-.)"


def digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def label(text: str, start: int) -> str:
    return text[max(start - _LABEL_LENGTH, 0) : start].lower()


def is_reference(text: str, start: int) -> bool:
    """Yes after "order no.", but not after "the card for this order:" or "call to order:"."""
    before = label(text, start)
    reference = _REFERENCE.search(before)
    return bool(reference and (_NAMES_A_NUMBER.search(reference[0]) or not _PERSONAL.search(before)))


def is_version(text: str, start: int) -> bool:
    before = label(text, start)
    return bool(_VERSION.search(before) and not _NETWORK.search(before))
