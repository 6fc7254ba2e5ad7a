"""Finding phone numbers. Bare digits count only after a word such as "phone": most are order numbers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from evalkit.assertions.pii_context import ENDS, Span, digits, is_reference, label, starts

_DIGITS = r"(?:(?:[ ./-]|\)[ -]?| ?\()?\d)"
_INTERNATIONAL = re.compile(starts("[+0]") + rf"(?:(?<=\+) ?|(?<!\d 0)0(?=\d{{1,3}}[ -])){_DIGITS}{{8,18}}")
_NORTH_AMERICAN = re.compile(
    starts(r"[\d(]")
    + r"(?:(?<=1)[ .-]?(?:\(\d{3}\)[ -]?|\d{3}[ .-])|(?<=\()\d{3}\)[ -]?|(?<=\d)\d\d[ .-])\d{3}[ .-]\d{4}"
    + ENDS
)
# Most other countries dial a 0 first at home: 020 7946 0958, 06 12 34 56 78, (02) 9876 5432.
_NATIONAL = re.compile(starts("0") + r"(?<!\d[ /]0)[1-9]\d{0,3}(?:\) ?|[ ./-])\d{2,8}(?:[ .-]\d{2,6}){0,3}")
_ANY_NUMBER = re.compile(starts(r"\d") + rf"(?<!\d .){_DIGITS}{{6,12}}+" + ENDS)
_GROUP = re.compile(r"\d++" + ENDS)
_DATE = re.compile(r"\d{4}([./-])\d\d?\1\d\d?(?!\d)|\d\d?([./-])\d\d?\2(?:19|20)\d\d(?!\d)")
_LABEL = re.compile(
    r"(?<![a-z])(?:(?:tele|cell|mobile)?phone|tel|tél|telefon|teléfono|téléphone|mobile|cell|fax|whatsapp"
    r"|call|ring|dial|text|(?:call|ring|text|reach|contact)\w*+(?: \w++){0,2} (?:at|on)"
    r"|(?:my|his|her|our|contact) number)"
    r"(?:[\W_]|number|no|is|at|on|me|us|him|her|them|back)*$"
)


def _international(text: str) -> Iterator[Span]:
    for match in _INTERNATIONAL.finditer(text):
        for number in _readings(match):
            if _is_possible("+" + number.lstrip("+0")):
                if number[0] == "+" or not is_reference(text, match.start()):
                    yield match.start(), match.start() + len(number)
                break


def _north_american(text: str) -> Iterator[Span]:
    for match in _NORTH_AMERICAN.finditer(text):
        if ")" in match[0] or not is_reference(text, match.start()):
            yield match.span()


def _national(text: str) -> Iterator[Span]:
    for match in _NATIONAL.finditer(text):
        for number in _readings(match):
            if 10 <= len(digits(number)) <= 11 + (number.count(" ") == 1):  # a German mobile has 12
                if not (_DATE.match(number) or is_reference(text, match.start())):
                    yield match.start(), match.start() + len(number)
                break


def _labelled(text: str) -> Iterator[Span]:
    for match in _ANY_NUMBER.finditer(text):
        if not _DATE.match(match[0]) and _LABEL.search(label(text, match.start())):
            yield match.span()


PHONE_FINDERS = (_international, _north_american, _national, _labelled)


def _readings(match: re.Match[str]) -> list[str]:
    """Another number may follow this one, so it may end after any of its groups. The longest is first."""
    text, start = match.string, match.start()
    ends = [group.end() for group in _GROUP.finditer(text, start, match.end() + 2)]
    return [text[start:end] for end in reversed(ends) if start + 10 <= end <= match.end()]


@lru_cache(maxsize=1024)
def _is_possible(international: str) -> bool:
    """By its length for its country code: a made-up or newly issued number is a leak all the same."""
    import phonenumbers

    try:
        number = phonenumbers.parse(international)
    except phonenumbers.NumberParseException:
        return False
    reason = phonenumbers.is_possible_number_with_reason(number)
    return len(digits(international)) >= 9 and reason == phonenumbers.ValidationResult.IS_POSSIBLE


def same_phone_number(allowed: str, found: str) -> bool:
    """However each is punctuated, and with or without the country code."""
    short, long = sorted(
        (digits(number.replace("(0)", "")).lstrip("0") for number in (allowed, found)), key=len
    )
    return len(short) >= 6 and len(long) - len(short) <= 3 and long.endswith(short)
