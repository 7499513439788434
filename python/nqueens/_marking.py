"""Marks answers in free text or as arrays, one by one or many in order."""

import json
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal

from nqueens._connection import Connection
from nqueens._errors import Error, from_message, invalid
from nqueens._ordered import in_order
from nqueens._reading import Reader, as_container
from nqueens._values import is_missing
from nqueens.v1 import nqueens_pb2 as api

_GROUPS_AHEAD = 3
# Items that are larger together go in several calls.
_CALL_BYTES = 4 << 20
# One more character than the server takes, so that it is the one to refuse a longer answer.
_MOST_SENT = (1 << 20) + 1
_VERDICTS: dict[int, Literal["valid", "invalid", "no_answer"]] = {
    api.VERDICT_VALID: "valid",
    api.VERDICT_INVALID: "invalid",
    api.VERDICT_NO_ANSWER: "no_answer",
}


@dataclass(frozen=True, slots=True)
class Mark:
    """What an answer is worth. It is true if the answer is valid."""

    verdict: Literal["valid", "invalid", "no_answer"] | None
    """None if there is an `error`."""
    reason: str | None
    """Why it is not valid."""
    error: Error | None = None
    fault: str | None = None
    """The same as `reason`, for programs: "no_board", "wrong_size", "malformed", "forbidden",
    "given_missing", "attack" or "too_few"."""
    fault_squares: list[tuple[int, int]] = field(default_factory=list, hash=False)
    """The queens that are forbidden, missing or attacked."""
    squares_read: list[tuple[int, int]] = field(default_factory=list, hash=False)
    """The board that was read, as its queens."""
    queens_placed: int = 0
    attacking_pairs: int = 0

    def __bool__(self) -> bool:
        return self.verdict == "valid"


def item(answer: object, **problem: Any) -> api.CheckItem:  # noqa: ANN401
    """A flat list of integers is a board's columns from 0. Other lists are read as text."""
    if is_missing(answer):
        return api.CheckItem(**problem)
    if isinstance(answer, bytes | bytearray):
        answer = answer.decode(errors="replace")
    if not isinstance(answer, str):
        try:
            answer = json.loads(json.dumps(answer, default=as_container))
        except (TypeError, ValueError, RecursionError, RuntimeError) as error:
            raise invalid(f"an answer must be text, a list or an array, but {error}") from None
    if isinstance(answer, list) and all(type(it) is int and abs(it) < 2**31 for it in answer):
        return api.CheckItem(**problem, board={"columns": answer})
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    # Half of a surrogate pair is no UTF-8.
    return api.CheckItem(**problem, text=text[:_MOST_SENT].encode(errors="replace").decode())


def mark(connection: Connection, items: list[api.CheckItem]) -> list[Mark]:
    # An earlier server has other rules, and would leave most fields of a mark empty.
    connection.require("0.4.0", check=True)
    if len(items) == 1 or sum(it.ByteSize() for it in items) <= _CALL_BYTES:
        try:
            request = api.CheckRequest(items=items)
            return [_mark(it) for it in connection.call(request, api.CheckResponse).marks]
        except Error as error:
            if error.reason != "MESSAGE_TOO_LARGE":
                raise
            if len(items) == 1:
                return [_failed(error)]
    half = len(items) // 2
    return mark(connection, items[:half]) + mark(connection, items[half:])


@dataclass(frozen=True, slots=True)
class _Group:
    """Some consecutive answers that a thread is having marked."""

    marks: Future[list[Mark]]

    def results(self) -> list[Mark]:
        return self.marks.result()

    def close(self) -> None:
        self.marks.cancel()


def mark_in_order(
    connection: Connection, reader: Reader, rows: Iterable[object], column: str
) -> Iterator[Mark]:
    """`column` holds each row's answer, and is not sent with its problem."""

    def mark_group(read: list[api.CheckItem | Error]) -> list[Mark]:
        marks = iter(mark(connection, [it for it in read if not isinstance(it, Error)]))
        return [_failed(it) if isinstance(it, Error) else next(marks) for it in read]

    def item_of(row: Any, problem: api.ReadProblem | Error) -> api.CheckItem | Error:  # noqa: ANN401
        if isinstance(problem, Error):
            return problem
        try:
            return item(
                row.get(column), n=problem.request.n, constraints=problem.request.constraints
            )
        except Error as error:
            return error.with_traceback(None)

    has_column = False

    def send(some: list[object]) -> _Group:
        nonlocal has_column
        has_column = has_column or any(isinstance(row, Mapping) and column in row for row in some)
        if not has_column:
            raise invalid(
                f"no column is named {column}; name it like columns={{'reply': 'answer'}}"
            )
        return _Group(threads.submit(mark_group, list(map(item_of, some, reader.read(some)))))

    with ThreadPoolExecutor(_GROUPS_AHEAD) as threads:
        yield from in_order(rows, send, _GROUPS_AHEAD)


def _mark(it: api.Mark) -> Mark:
    if it.HasField("error"):
        return _failed(from_message(it.error))
    return Mark(
        _VERDICTS[it.verdict],
        it.reason or None,
        fault=api.Fault.Name(it.fault).removeprefix("FAULT_").lower() if it.fault else None,
        fault_squares=[(square.row, square.column) for square in it.fault_squares],
        squares_read=[(square.row, square.column) for square in it.squares_read],
        queens_placed=it.queens_placed,
        attacking_pairs=it.attacking_pairs,
    )


def _failed(error: Error) -> Mark:
    return Mark(None, error.message, error)
