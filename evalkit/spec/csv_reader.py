"""CSV and TSV as people and spreadsheets save them. Every cell stays text."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from evalkit.limits import MAX_DATASET_BYTES
from evalkit.spec.columns import folded
from evalkit.spec.json_reader import Item
from evalkit.spec.scalars import described
from evalkit.text import counted

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED = 30  # for the header
_CHARACTERS_SEARCHED = 200_000


class _Layout(NamedTuple):
    rank: tuple[int, ...]
    separator: str
    line: int
    header: list[str]


class _BrokenQuote(ValueError):
    def __init__(self, line: int) -> None:
        super().__init__(
            'a quote is not closed, or text follows its end. Inside a quoted cell, write a quote as ""'
        )
        self.line = line


def table_rows(text: str, usual_separator: str, wanted: Collection[str]) -> Iterator[Item]:
    """`wanted` has names of columns, by which the header is told from a title above it."""
    csv.field_size_limit(MAX_DATASET_BYTES)
    names = set(map(folded, wanted))
    start = text[:_CHARACTERS_SEARCHED]
    layouts = (
        layout
        for separator in dict.fromkeys(usual_separator + _SEPARATORS)
        for layout in _layouts(start, separator, names)
    )
    layout = max(layouts, key=lambda layout: layout.rank, default=_Layout((), usual_separator, 1, []))
    padded = len(layout.header) > 1 and all(cell.startswith(" ") for cell in layout.header[1:])
    try:
        rows = _rows(text, layout, padded)
    except _BrokenQuote as error:
        yield error.line, error
        return
    if rows and rows[-1][1] == ["```"]:  # it was copied out of Markdown
        rows.pop()
    if rows:
        yield from _under_header(*rows[0], rows[1:], layout.separator)


def _parsed(text: str, separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise _BrokenQuote(line) from None


def _layouts(text: str, separator: str, wanted: set[str]) -> Iterator[_Layout]:
    """Each of the first rows as the header. The best names the most wanted columns; else the one that
    comes first among rows with several cells, and has the most rows of its own width below it."""
    rows: list[tuple[int, list[str]]] = []
    with suppress(_BrokenQuote):
        rows.extend(islice(_parsed(text, separator), _ROWS_SEARCHED))
    widths = Counter(len(cells) for _, cells in rows)
    for line, cells in rows:
        named = len(wanted.intersection(folded(cell.strip(' "')) for cell in cells))
        several = sum(bool(cell.strip()) for cell in cells) > 1
        # A cell of a row below the header may happen to be a column's name.
        fit = 0 if named else several * widths[len(cells)]
        yield _Layout((named, fit, -line), separator, line, cells)


def _rows(text: str, layout: _Layout, padded: bool) -> list[tuple[int, list[str]]]:
    def below_title(**dialect: Any) -> list[tuple[int, list[str]]]:
        body = text.split("\n", layout.line - 1)[-1]
        return list(_parsed("\n" * (layout.line - 1) + body, layout.separator, **dialect))

    try:
        return below_title(strict=True, skipinitialspace=padded)
    except _BrokenQuote:
        # Many writers of TSV never quote, so a cell may start with a quote that is part of its text.
        if layout.separator == "\t":
            rows = below_title(quoting=csv.QUOTE_NONE)
            if len({len(cells) for _, cells in rows}) == 1:
                return rows
        raise


def _under_header(
    header_line: int, header: list[str], rows: list[tuple[int, list[str]]], separator: str
) -> Iterator[Item]:
    names = [cell.strip() for cell in header]
    while not names[-1]:
        names.pop()
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        yield header_line, ValueError(f"the column {described(repeated[0])} is repeated. Rename one")
        return
    # A separator that ends every row is a habit. One that ends a single row may be what shifted its cells.
    habit = min((len(cells) for _, cells in rows), default=0) if len(rows) > 1 else 0
    widest, width = max(len(header), habit), len(names)
    # Some leave out the empty cells at a row's end. Where others are written out, a short row has lost one.
    writes_empty_cells = any(len(cells) >= width and not cells[width - 1] for _, cells in rows)
    for line, cells in rows:
        if len(cells) < width and writes_empty_cells:
            sizes = f"{counted(len(cells), 'cell')}, but the header has {width}"
            yield line, ValueError(f"{sizes}. Add the missing {separator!r}, or remove the row")
        elif len(cells) > width and (len(cells) > widest or any(map(str.strip, cells[width:]))):
            sizes = f"{counted(len(cells), 'cell')}, but the header has {width}"
            yield line, ValueError(f"{sizes}. Put double quotes around a cell that holds {separator!r}")
        elif cells != header:
            fields = dict(zip(names, cells + [""] * (width - len(cells)), strict=False))
            fields.pop("", None)
            yield line, fields
