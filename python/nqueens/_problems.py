"""Problems as people write them in Python, as the fields of a request.

Numbers go as they are, and the server checks their ranges. Text is for the server to read.
"""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nqueens._connection import Connection
from nqueens._errors import Error, invalid
from nqueens._reading import Reader, refuse_nonzero
from nqueens._values import is_missing, unwrapped

Squares: TypeAlias = Iterable[Sequence[int] | str] | NDArray[np.integer[Any]] | str
"""(row, column) pairs from 0, with row 0 at the top. Or chess squares, such as "b4 d5"."""

Diagonals: TypeAlias = Iterable[tuple[str, int] | str] | str
"""("sum", row + column) and ("difference", row - column). Or text, such as "sum=4"."""

Position: TypeAlias = str | Sequence[object] | NDArray[Any] | None
"""A whole board: a grid or FEN as text, a list of rows, a matrix, or each row's column from 0."""

_CENTURY = 100 * 365 * 86_400


def problem(
    connection: Connection,
    n: object,
    queens: object,
    blocked: object,
    diagonals: object,
    board: object,
) -> dict[str, Any]:
    """The fields `n` and `constraints` of a request."""
    given = {"queens": queens, "blocked": blocked, "excluded_diagonals": diagonals}
    lists = {name: _items(name, value) for name, value in given.items()}
    size = None if n is None and board is not None else whole_number("n", n)
    has_text = any(isinstance(item, str | Mapping) for items in lists.values() for item in items)
    if board is not None or has_text:
        (read,) = Reader(connection).read([{"n": size, "board": board, **lists}])
        if isinstance(read, Error):
            raise read
        return {"n": read.request.n, "constraints": read.request.constraints}
    constraints = {
        "queens": [_square("queens", it) for it in lists["queens"]],
        "blocked": [_square("blocked", it) for it in lists["blocked"]],
        "excluded_diagonals": [_diagonal(it) for it in lists["excluded_diagonals"]],
    }
    return {"n": size, "constraints": constraints}


def whole_number(name: str, value: object, low: int = -(2**31), high: int = 2**31 - 1) -> int:
    value = unwrapped(value)
    if type(value) is int:
        number = value
    # pandas turns a column with one gap into floats.
    elif isinstance(value, float) and value.is_integer():
        number = int(value)
    else:
        raise invalid(f"{name} must be a whole number, not {reprlib.repr(value)}")
    if not low <= number <= high:
        raise invalid(f"{name} is {value}, which is out of range")
    return number


def bounds(name: str, value: object, low: int = -(2**31)) -> tuple[int, int]:
    """The least and the greatest of one number, of a pair, or of a range."""
    match value:
        case range(start=least, stop=stop, step=1):
            greatest: object = stop - 1
        case range():
            raise invalid(f"{name} must be a range without a step")
        case (least, greatest):
            pass
        case _:
            least = greatest = value
    return whole_number(name, least, low), whole_number(name, greatest, low)


def unsigned(name: str, value: object) -> int:
    return whole_number(name, value, 0, 2**64 - 1)


def flag(name: str, value: object) -> bool:
    if value is None or (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
        return bool(value)
    raise invalid(f"{name} must be True or False, not {reprlib.repr(value)}")


def seconds(name: str, value: object) -> float:
    """A time in seconds. Infinity, and any other that nobody will wait for, becomes a century."""
    if isinstance(value, int | float | np.integer | np.floating) and value >= 0:
        return float(min(value, _CENTURY))
    raise invalid(f"{name} must be a number of seconds, not {reprlib.repr(value)}")


def _items(name: str, value: object) -> list[Any]:
    """The items of one kind of constraint. A text is one item, and a missing value has none."""
    refuse_nonzero(name, value)
    value = unwrapped(value)
    if isinstance(value, str):
        return [value] if value else []
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return list(value)
    if is_missing(value):
        return []
    raise invalid(f"{name} must be a list, not {reprlib.repr(value)}")


def _square(name: str, square: object) -> dict[str, int]:
    label = f"a row or column of {name}"
    match unwrapped(square):
        case (row, column):
            return {"row": whole_number(label, row), "column": whole_number(label, column)}
    raise invalid(
        f"{name} must be a list of (row, column) pairs, or chess squares such as 'b4',"
        f" but has {reprlib.repr(square)}"
    )


def _diagonal(diagonal: object) -> dict[str, int]:
    match diagonal:
        case ("sum" | "difference" as kind, number):
            return {kind: whole_number(f"a diagonal's {kind}", number)}
    raise invalid(
        "excluded_diagonals must be a list such as [('sum', 4), ('difference', -2)],"
        f" but has {reprlib.repr(diagonal)}"
    )
