"""Finding personal data in text. Each finder yields spans; imported only for `no_pii`."""

import ipaddress
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from evalkit.assertions.phones import PHONE_FINDERS, same_phone_number
from evalkit.assertions.pii_context import ENDS, Span, digits, is_reference, is_version, label, starts
from evalkit.assertions.wording import UNSPACED, searchable

# Enough to know that a kind is there, however many more follow.
_MAX_SPANS = 100

_DOMAIN = re.compile(r"@(?<=[\w%+-]@)(?:[^\W_][\w-]{0,62}+\.){1,8}([^\W\d_]{2,24}+)(?![^\W_])")
_MAILBOX = re.compile(r"[\w.%+'-]++")  # matched backwards from the @
_IMAGE_TYPES = {"png", "jpg", "jpeg", "gif", "svg", "webp"}  # logo@2x.png
_IBAN = re.compile(r"\d(?<=(?<![^\W_])[A-Za-z]{2}\d)(?=\d(?:[ -]?[A-Za-z0-9]){11})")
_CARD = re.compile(
    starts("[2-6]")
    + r"(?=(\d{12,18}|\d{3}([ .-])(?:\d{6}\2\d{4,5}|\d{4}\2\d{4}\2\d{4}(?:\2\d{3})?))"
    + ENDS
    + ")"
)
_ISSUED = re.compile(
    r"4(\d{12}|\d{15}|\d{18})|(2[2-7]|5\d)\d{14}|3[47]\d{13}|3[0689]\d{12}|(35|6\d)\d{14,17}"
)
_SSN = re.compile(starts(r"\d") + r"\d\d(?<!000|666)([ -]?)(?!00)\d\d\1(?!0000)\d{4}" + ENDS)
_SSN_LABEL = re.compile(r"(?<![a-z])ssn|social.security")
_IPV4 = re.compile(r"\d(?<![^\W_]\d)(?<!\d\.\d)\d{0,2}(?:\.\d{1,3}){3}(?![^\W_]|\.\d)")
_IPV6 = re.compile(
    r":(?<=(?<![^\W_])(?<!::)[23Ff][0-9A-Fa-f]{3}:)(?:[0-9A-Fa-f]{0,4}:){1,6}[0-9A-Fa-f]{1,4}(?![^\W_]|:\w)"
)


def _emails(text: str) -> Iterator[Span]:
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        mailbox = _MAILBOX.match(text[max(at - 64, 0) : at][::-1])
        if mailbox and mailbox[0][::-1] != "git" and domain[1].lower() not in _IMAGE_TYPES:  # git@host:repo
            yield at - len(mailbox[0].rstrip("._'-")), domain.end()


def _ibans(text: str) -> Iterator[Span]:
    for match in _IBAN.finditer(text):
        start = match.start() - 2
        shape = _iban_shape(text[start : start + 2].upper())
        if shape and (whole := shape.match(text, start)):
            from stdnum import iban

            if iban.is_valid(whole[0], check_country=False):
                yield whole.span()


@cache
def _iban_shape(country: str) -> re.Pattern[str] | None:
    """The words after an IBAN look like more of it: only its country's length says where it ends."""
    from stdnum import numdb

    layout = numdb.get("iban").info(country)[0][1].get("bban", "")  # such as 8!n10!n
    length = sum(map(int, re.findall(r"\d+", layout)))
    return re.compile(rf"....(?:[ -]?[A-Za-z0-9]){{{length}}}(?![^\W_])") if length else None


def _cards(text: str) -> Iterator[Span]:
    for match in _CARD.finditer(text):
        from stdnum import luhn

        start, end = match.start(), match.end(1)
        # Three digits after four groups are either the card's last or its security code.
        for stop in (end, end - 4) if end - start == 23 else (end,):
            number = digits(text[start:stop])
            if _ISSUED.fullmatch(number) and luhn.is_valid(number) and not is_reference(text, start):
                yield start, stop
                break


def _ssns(text: str) -> Iterator[Span]:
    for match in _SSN.finditer(text):
        if _SSN_LABEL.search(label(text, match.start())) or (
            match[1] and not is_reference(text, match.start())
        ):
            yield match.span()


def _ip_addresses(text: str) -> Iterator[Span]:
    for match in _IPV4.finditer(text):
        if _address(match[0]) and not is_version(text, match.start()):
            yield match.span()
    for match in _IPV6.finditer(text):
        if _address(text[match.start() - 4 : match.end()]):
            yield match.start() - 4, match.end()


def _address(text: str) -> object:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None


def _same_email(allowed: str, found: str) -> bool:
    return allowed == found or (allowed.startswith("@") and found.endswith(allowed))


def _same_number(allowed: str, found: str) -> bool:
    return re.sub(r"[ .-]", "", allowed) == re.sub(r"[ .-]", "", found)


class Kind(NamedTuple):
    key: str  # as `allow` names it
    shown: str
    find: Callable[[str], Iterator[Span]]
    same: Callable[[str, str], bool]


# Each kind's finds are blanked before the next looks, so that part of an IBAN is no phone number.
_KINDS = (
    Kind("email", "an e-mail address", _emails, _same_email),
    Kind("iban", "an IBAN", _ibans, _same_number),
    Kind("card", "a card number", _cards, _same_number),
    Kind("ip", "an IP address", _ip_addresses, lambda allowed, found: _address(allowed) == _address(found)),
    Kind("ssn", "a US Social Security number (SSN)", _ssns, _same_number),
    *(Kind("phone", "a phone number", find, same_phone_number) for find in PHONE_FINDERS),
)
# Every kind has an @, two colons or dots close together, or a run of seven digits.
_CLUE = re.compile(r"[\d@:](?:(?<=@)|(?<=:)[0-9A-Fa-f]{0,4}:|\d{0,2}\.\d{1,3}\.|(?:[ ()./-]{0,2}\d){6})")


def _plain(text: str) -> str:
    if text.isascii():
        return text
    text = searchable(text, False).replace("\u2012", "-").replace("\u2013", "-")
    # In these scripts, letters stand right against a number or an address.
    return re.sub(f"[{UNSPACED}]+", " ", text)


def kinds_found(text: str, allow: list[str]) -> list[str]:
    if not _CLUE.search(text := _plain(text)):
        return []
    allowed = [_plain(entry).strip().lower() for entry in allow]
    found = []
    for kind in _KINDS:
        kept, position, forbidden = [], 0, 0
        for start, end in kind.find(text):
            value = text[start:end].lower()
            forbidden += kind.key not in allowed and not any(kind.same(entry, value) for entry in allowed)
            kept.append(text[position:start])
            position = max(position, end)
            if forbidden == _MAX_SPANS:
                break
        if forbidden and kind.shown not in found:
            found.append(kind.shown)
        if kept:
            text = "…".join([*kept, text[position:]])
    return found
