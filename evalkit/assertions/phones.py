"""Finding phone numbers. Bare digits count only after a word such as "phone": most are order numbers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from evalkit.assertions.pii_context import ENDS, Span, digits, is_reference, label, starts

_GROUPS = r"(?:(?:[ ./-]|\)[ -]?| ?\()?\d){6,18}"
_CANDIDATE = re.compile(starts(r"[\d+(]") + rf"(?=((?:\+|(?<=\+) )?{_GROUPS}))")
_GROUP = re.compile(r"\d++" + ENDS)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4}")
# Most other countries dial a 0 first at home: 020 7946 0958, 06 12 34 56 78, (02) 9876 5432.
_NATIONAL = re.compile(r"\(?0[1-9]\d{0,3}(?:\) ?|[ ./-])\d{2,8}(?:[ .-]\d{2,6}){0,3}")
_DATE = re.compile(r"\d{4}([./-])\d\d?\1\d\d?(?!\d)|\d\d?([./-])\d\d?\2(?:19|20)\d\d(?!\d)")
_LABEL = re.compile(
    r"(?<![a-z])(?:(?:tele|cell|mobile)?phone|tel|tél|telefon|teléfono|téléphone|mobile|cell|fax|whatsapp"
    r"|(?:call|ring|dial|text)|(?:reach|contact)(?:ed| me| us| him| her| them)|(?:my|his|her|contact) number)"
    r"(?:[\W_]|number|no|is|at|on|me|us|him|her|them|back)*$"
)
_AFTER_A_NUMBER = re.compile(r"(?<=\d )")


def phone_numbers(text: str) -> Iterator[Span]:
    done = 0
    for candidate in _CANDIDATE.finditer(text):
        start = candidate.start()
        if date := _DATE.match(text, start):
            done = max(done, date.end())
        if start < done:
            continue
        # Another number may follow, so each place where this one could end is tried, the longest first.
        ends = [group.end() for group in _GROUP.finditer(text, start, candidate.end(1) + 2)]
        for end in reversed(ends):
            if end <= candidate.end(1) and _is_phone_number(text, start, end):
                yield start, end
                done = end
                break


def _is_phone_number(text: str, start: int, end: int) -> bool:
    number = text[start:end]
    if number.startswith(("+", "(+")):
        return _is_possible(number)
    if _NORTH_AMERICAN.fullmatch(number):
        return not is_reference(text, start)
    if _AFTER_A_NUMBER.match(text, start):
        return False
    length = len(digits(number))
    if length < 7:
        return False
    if number.startswith("00") and " " in number:
        is_shaped = _is_possible("+" + number[2:])
    else:
        is_shaped = 10 <= length <= 11 + (number.count(" ") == 1) and _NATIONAL.fullmatch(number) is not None
    if is_shaped:
        return not is_reference(text, start)
    return length <= 13 and _LABEL.search(label(text, start)) is not None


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
