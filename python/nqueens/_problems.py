"""Problems as people write them in Python, as the fields of a request.

The server checks ranges. This refuses only what would not reach it, or would reach it changed.
"""

import re
import reprlib
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nqueens._errors import invalid

Squares: TypeAlias = Iterable[Sequence[int] | str] | NDArray[np.integer[Any]] | str
"""(row, column) pairs from 0, with row 0 at the top. Or chess squares, such as "b4 d5"."""

Diagonals: TypeAlias = Iterable[tuple[str, int] | str] | str
"""("sum", row + column) and ("difference", row - column). Or text, such as "sum=4"."""

FIELDS = ("n", "queens", "blocked", "excluded_diagonals", "unique")

_NEAR_MISS = re.compile(
    r"queens?|block(s|ed)?(squares?)?|exclude(d)?|(excluded?)?diag(onal)?s?|constraints?|unique"
)
# These may hold a position, or something of the user's own.
_POSITIONS = ("board", "fen", "grid", "position", "placedqueens")
_CHESS_SQUARE = re.compile(r"([a-z]{1,5})([0-9]{1,7})")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


def problem(n: object, queens: object, blocked: object, diagonals: object) -> dict[str, Any]:
    """The fields `n` and `constraints`."""
    size = whole_number("n", n)
    constraints = {
        "queens": _squares("queens", queens, size),
        "blocked": _squares("blocked", blocked, size),
        "excluded_diagonals": [_diagonal(it) for it in _items("excluded_diagonals", diagonals)],
    }
    return {"n": size, "constraints": constraints}


def count_request(row: object) -> dict[str, Any]:
    """The fields of a CountRequest, from one problem of a batch."""
    if not isinstance(row, Mapping):
        raise invalid(f'a problem must be a mapping such as {{"n": 8}}, not {reprlib.repr(row)}')
    for name in row:
        refuse_near_miss(name)
    n, queens, blocked, diagonals, unique = map(row.get, FIELDS)
    return {**problem(n, queens, blocked, diagonals), "unique": _truth(unique)}


@lru_cache(maxsize=1024)
def refuse_near_miss(name: object) -> None:
    """Other names are the user's own, but an unread constraint would give a wrong count."""
    plain = re.sub(r"[\W_]", "", str(name).lower())
    if name not in FIELDS and _NEAR_MISS.fullmatch(plain):
        raise invalid(f"{name!r} would not be read; rename it, or use one of {', '.join(FIELDS)}")
    if plain in _POSITIONS:
        warnings.warn(f"{name!r} is not read; give a position as queens and blocked", stacklevel=1)


def whole_number(name: str, value: object, low: int = -(2**31), high: int = 2**31 - 1) -> int:
    if type(value) is int:
        number = value
    # pandas turns a column with one gap into floats.
    elif isinstance(value, np.integer | float | np.floating) and float(value).is_integer():
        number = int(value)
    else:
        raise invalid(f"{name} must be a whole number, not {reprlib.repr(value)}")
    if not low <= number <= high:
        raise invalid(f"{name} is {value}, which is out of range")
    return number


def unsigned(name: str, value: object) -> int:
    return whole_number(name, value, 0, 2**64 - 1)


def _is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def _truth(value: object) -> bool:
    if _is_missing(value):
        return False
    truth = _TRUTH.get(str(value).strip().lower().removesuffix(".0"))
    if truth is None:
        raise invalid(f"unique must be True or False, not {reprlib.repr(value)}")
    return truth


def _items(name: str, value: object) -> Iterable[Any]:
    if isinstance(value, str):
        # Pairs that have become text stay whole, so that the error shows them.
        return [value] if re.search(r"[(\[]", value) else re.findall(r"[^\s,;]+", value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return value
    if _is_missing(value):
        return ()
    raise invalid(f"{name} must be a list, not {reprlib.repr(value)}")


def _squares(name: str, value: object, n: int) -> list[dict[str, int]]:
    squares, label = [], f"a row or column of {name}"
    for square in _items(name, value):
        match square.tolist() if isinstance(square, np.ndarray) else square:
            case (row, column):
                row, column = whole_number(label, row), whole_number(label, column)
            case str(text) if chess := _CHESS_SQUARE.fullmatch(text.lower()):
                row, column = n - int(chess[2]), _letters_as_number(chess[1]) - 1
                if not (0 <= row < n and column < n):
                    raise invalid(f"{name} has {text}, which is off a board of size {n}")
            case _:
                raise invalid(
                    f"{name} must be a list of (row, column) pairs, or chess squares such as 'b4',"
                    f" but has {reprlib.repr(square)}"
                )
        squares.append({"row": row, "column": column})
    return squares


def _letters_as_number(letters: str) -> int:
    """a is 1, z is 26 and aa is 27."""
    return sum((ord(letter) - ord("a") + 1) * 26**at for at, letter in enumerate(letters[::-1]))


def _diagonal(diagonal: object) -> dict[str, int]:
    match diagonal:
        case ("sum" | "difference" as kind, number):
            return {kind: whole_number(f"a diagonal's {kind}", number)}
        case str() if parts := re.fullmatch(r"(sum|difference)=(-?[0-9]{1,9})", diagonal.lower()):
            return {parts[1]: int(parts[2])}
    raise invalid(
        "excluded_diagonals must be a list such as [('sum', 4), ('difference', -2)],"
        f" but has {reprlib.repr(diagonal)}"
    )
