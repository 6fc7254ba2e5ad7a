"""Comparing text as a reader would: whatever its Unicode form or case, and by whole words."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Literal

# Normalising sorts each run of combining marks in quadratic time, so a long run is normalised in pieces.
_MARKS = r"([^\x00-\xff](?<![^\W\uff9e\uff9f])(?:[^\w\x00-\xff]|[\uff9e\uff9f]){63})"
_LONG = 256
# NFKC would make 10² into 102, 1½ into eleven halves and Acme™ into one word.
_KEPT = r"([¹²³¼-¾\u2070-\u209f℠™\u2150-\u215f])"
_TYPESET = {"‘": "'", "’": "'", "“": '"', "”": '"', "\u2010": "-", "\u00ad": "", "\u200b": ""}
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"

# Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese have no spaces; Korean attaches its particles.
UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_PUNCTUATION_TO_SPACES = "".join(chr(code) if chr(code).isalnum() else " " for code in range(128))
_GAPS = " \n\"'()*:;!?"
_ASCII_RUN = re.compile(r"[A-Za-z0-9]*")
# 3.5 and 1,500 are one word each, while 18.00 is still 18.
_NUMBER_GOES_ON = re.compile(r"(?<=\d)(?:\.0*[1-9]|,\d{3}(?!\d))")
_NUMBER_BEGUN = re.compile(r"(?<=\d\.)\d|(?<=\d,)\d{3}(?!\d)")
# These reverse the meaning: "can" is not in "can't", nor 5 in -5. In 3-5 and ORD-5 the hyphen is no sign.
_NEGATED = re.compile(r"(?<=[nN])'[tT]\b")
_SIGNED = re.compile(r"(?<=[-\u2212])(?<![\w%)-].)\d")


# Patterns with Unicode ranges are slow to compile, and most runs never need them.
_compiled = cache(re.compile)


def _normalise(form: Literal["NFC", "NFKC"], text: str) -> str:
    if len(text) < _LONG:
        return unicodedata.normalize(form, text)
    return "".join([unicodedata.normalize(form, piece) for piece in _compiled(_MARKS).split(text)])


def _caseless(text: str) -> str:
    return text.casefold().replace("i\u0307", "i")  # Turkish İ folds to an i with a second dot


def canonical(text: str, ignore_case: bool = False) -> str:
    """One form for what Unicode calls the same text."""
    if text.isascii():
        return text.lower() if ignore_case else text
    text = _normalise("NFC", text)
    return _caseless(text) if ignore_case else text


def searchable(text: str, ignore_case: bool) -> str:
    """Also one form for what is only typeset differently: ligatures, widths, spaces and quotes."""
    if text.isascii():
        return text.lower() if ignore_case else text
    pieces = _compiled(_KEPT).split(text)
    pieces[::2] = [_normalise("NFKC", piece) for piece in pieces[::2]]
    text = "".join(pieces)
    for typeset, plain in _TYPESET.items():
        text = text.replace(typeset, plain)
    return _caseless(text) if ignore_case else text


def is_blank(text: str) -> bool:
    text = text.strip()
    return not text or (text[0] in _INVISIBLE and not re.search(rf"[^\s{_INVISIBLE}]", text))


def has_word(text: str, word: str) -> bool:
    return word in text and next(whole_words(text, word), None) is not None


def whole_words(text: str, word: str) -> Iterator[int]:
    """Where `word` stands with no letter or digit against it. The places do not overlap."""
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        if _stands_alone(text, start, end):
            yield start
        else:
            run = _ASCII_RUN.match(text, start)
            assert run
            end = max(run.end(), start + 1)
        start = text.find(word, end)


def _stands_alone(text: str, start: int, end: int) -> bool:
    if _NEGATED.match(text, end) or _SIGNED.match(text, start):
        return False
    if text[start - 1 : start] in _GAPS and text[end : end + 1] in _GAPS:
        return True
    # An underscore joins user_id, but not Markdown's _emphasis_.
    before = text[max(start - 3, 0) : start].rstrip("_")[-1:]
    after = text[end : end + 3].lstrip("_")[:1]
    if _joins(before, text[start]) or _joins(after, text[end - 1]):
        return False
    return not (
        (before in ".," and _NUMBER_BEGUN.match(text, start))
        or (after in ".," and _NUMBER_GOES_ON.match(text, end))
    )


def _joins(neighbour: str, edge: str) -> bool:
    if neighbour.isascii():
        if not neighbour.isalnum():
            return False
    elif unicodedata.category(neighbour) not in ("Ll", "Lu", "Lt", "Lm", "Lo", "Mn", "Mc", "Nd") or (
        "\ufe00" <= neighbour <= "\ufe0f"  # what makes a symbol an emoji
    ):
        return False
    pair = neighbour + edge
    return pair.isascii() or not re.search(f"[{UNSPACED}]", pair)


def words(text: str) -> list[str]:
    """The runs of letters and digits, for looking up in a list of English words."""
    if text.isascii():
        return text.translate(_PUNCTUATION_TO_SPACES).split()
    return re.findall(rf"[^\W_{UNSPACED}]+", text)
