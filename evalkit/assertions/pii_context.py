"""What stands around a number: often all that tells personal data from an order or a version."""

import re

Span = tuple[int, int]

# A number is not part of a longer word, code or decimal. A phone's extension may follow it.
ENDS = r"(?:(?![^\W_]|[-.]\d)|(?=x\d))"

_LABEL_LENGTH = 40
_PUNCTUATION = r"[ :#=*_`\"'(|-]"  # that may follow a label; a sentence's end may not
_REFERENCE = re.compile(
    r"(?<![a-z])(?:(?<!to )order|(?<!in )case|(?<!for )(?<!for your )reference|ref\.?|invoice|tracking|ticket"
    r"|booking|confirmation|reservation|transaction|shipment|receipt|serial|part|item|model|version|build"
    r"|sku|isbn|imei|ean|upc|rma|po)s?"
    rf"(?:{_PUNCTUATION}|number|num|no\.?|nr\.?|id|code|reference|ref\.?|is|was)*$"
)
_PERSONAL = re.compile(r"\b(?:card|visa|mastercard|amex|call|phone|ring|dial|text)\b(?!.*[.!?]\s)")
_NAMES_A_NUMBER = re.compile(r"#|number|\bno\b|\bid\b")
_UP_TO_A_VERSION = rf"(?:{_PUNCTUATION}|number|is|was|now|from|to|v?\d[\d.]*+(?:,| to| and| or) )*$"
_VERSION = re.compile(
    r"(?<![a-z])(?:versions?|ver\.?|v\.?|firmware|revision|section|clause)" + _UP_TO_A_VERSION
)
_LIKELY_VERSION = re.compile(
    r"(?<![a-z])(?:release[ds]?|build|patch|driver|sdk"
    r"|(?:upgrad|downgrad|updat|install)(?:e|ed|ing)?(?: \w+)?)"
    rf"{_UP_TO_A_VERSION}|(?:[=~]=|[a-z]/)$"
)
_NETWORK = re.compile(r"(?<![a-z])(?:ip|ipv4|addr|address|host|dns|gateway|proxy|server)(?![a-z])|://")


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
    return bool(_VERSION.search(before) or (_LIKELY_VERSION.search(before) and not _NETWORK.search(before)))
