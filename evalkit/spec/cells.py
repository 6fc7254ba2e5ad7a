"""A table's cells are all text, yet `priority > 2` must mean what it says."""

import operator
from collections.abc import Callable
from typing import Any

from evalkit.spec.scalars import read_number

TRUTH = {"true": True, "false": False}
_LONGEST = 40


def _comparison(compare: Callable[[Any, Any], bool], orders: bool) -> Callable[["Cell", Any], bool]:
    def compared(cell: "Cell", other: Any) -> bool:
        if isinstance(other, int | float):
            return compare(cell.meaning, other)
        if orders and isinstance(other, Cell):
            return compare(cell.meaning, other.meaning)
        return compare(str.__str__(cell), other)

    return compared


class Cell(str):
    """Text that spells a number or a truth value, and counts as one beside one."""

    meaning: float

    __eq__ = _comparison(operator.eq, False)
    __ne__ = _comparison(operator.ne, False)
    __lt__ = _comparison(operator.lt, True)
    __le__ = _comparison(operator.le, True)
    __gt__ = _comparison(operator.gt, True)
    __ge__ = _comparison(operator.ge, True)
    __hash__ = str.__hash__


class Switch(Cell):
    def __bool__(self) -> bool:
        return bool(self.meaning)


def as_cell(value: Any, is_switch: bool) -> Any:
    if not isinstance(value, str) or len(value) > _LONGEST:
        return value
    text = value.strip().lower()
    meaning = TRUTH[text] if text in TRUTH else read_number(text)
    if meaning is None:
        return value
    cell = Switch(value) if is_switch else Cell(value)
    cell.meaning = meaning
    return cell


def as_operands(left: Any, right: Any) -> tuple[Any, Any]:
    """Numbers, where both sides of some arithmetic are or spell one. `~` is what joins text."""
    if isinstance(left, Cell | int | float) and isinstance(right, Cell | int | float):
        return getattr(left, "meaning", left), getattr(right, "meaning", right)
    return left, right
