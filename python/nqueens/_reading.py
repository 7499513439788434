"""Has the server read problems, so that Python follows the command line's rules and keeps none."""

import json
import math
import reprlib
from collections.abc import Iterable, Mapping, Sequence

from nqueens._connection import Connection
from nqueens._errors import Error, from_message, invalid
from nqueens._skipped import skipped_in, warn
from nqueens._values import is_missing, unwrapped
from nqueens.v1.nqueens_pb2 import ReadProblem, ReadProblemsRequest, ReadProblemsResponse


class Reader:
    """Reads the rows of one batch, in order."""

    def __init__(
        self,
        connection: Connection,
        columns: Mapping[str, str] | None = None,
        keep: Iterable[str] = (),
    ) -> None:
        self._connection = connection
        self._columns = {str(theirs): ours for theirs, ours in (columns or {}).items()}
        self._keep = [keep] if isinstance(keep, str) else [str(name) for name in keep]
        self._is_start = True
        self._has_warned_of_lines = False
        self._unread_names: set[str] = set()
        self._is_read: dict[object, bool] = {}

    def read_header(self, names: Sequence[object]) -> list[bool]:
        """Whether each column of a table is looked at. It raises if the table cannot be read."""
        self._learn(names, is_header=True)
        return [self._is_read[name] for name in names]

    def read(self, rows: Sequence[object]) -> list[ReadProblem | Error]:
        """Each row's problem, or its error. Ids, notes and kept columns are never sent."""
        names = {name for row in rows if isinstance(row, Mapping) for name in row}
        if not names <= self._is_read.keys():
            self._is_read.clear()
            self._learn(list(names), is_header=False)
        lines = [self._line(row) for row in rows]
        read = iter(self._read_lines([line for line in lines if isinstance(line, str)]))
        return [line if isinstance(line, Error) else next(read) for line in lines]

    def _learn(self, names: Sequence[object], is_header: bool) -> None:
        """Asks the server which of these columns it reads."""
        request = ReadProblemsRequest(names=map(str, names), is_header=is_header)
        own = set(self._call(request).own_names)
        self._is_read.update((name, str(name) not in own) for name in names)

    def _line(self, row: object) -> str | Error:
        """A row as a line of JSON, with only the columns that the server reads."""
        if not isinstance(row, Mapping):
            return invalid(
                f'a problem must be a mapping such as {{"n": 8}}, not {reprlib.repr(row)}'
            )
        try:
            return as_json({str(k): _cell(k, v) for k, v in row.items() if self._is_read[k]})
        except Error as error:
            return error.with_traceback(None)
        except (TypeError, ValueError, RecursionError) as error:
            return invalid(f"a value of this problem cannot be read: {error}")

    def _read_lines(self, lines: list[str]) -> list[ReadProblem | Error]:
        """Has the server read `lines`, in halves if they are too large for one message."""
        try:
            response = self._call(
                ReadProblemsRequest(rows="\n".join(lines), is_start=self._is_start)
            )
        except Error as error:
            if error.reason != "MESSAGE_TOO_LARGE":
                raise
            if len(lines) < 2:
                return [error]
            half = len(lines) // 2
            return self._read_lines(lines[:half]) + self._read_lines(lines[half:])
        self._is_start = False
        self._warn_of_skipped(response)
        return [
            it if it.HasField("request") else from_message(it.error) for it in response.problems
        ]

    def _warn_of_skipped(self, response: ReadProblemsResponse) -> None:
        if names := [it for it in response.unread_names if it not in self._unread_names]:
            self._unread_names.update(names)
            warn(f"these columns are not read: {reprlib.repr(names)}. keep= says that you know")
        first = next(filter(None, map(skipped_in, response.problems)), None)
        if first and not self._has_warned_of_lines:
            self._has_warned_of_lines = True
            lines = "1 line" if first.count == 1 else f"{first.count} lines"
            warn(
                f"skipped {lines} of a problem, from line {first.first_line}: {first.first_text!r}"
            )

    def _call(self, request: ReadProblemsRequest) -> ReadProblemsResponse:
        request.columns.update(self._columns)
        request.keep.extend(self._keep)
        try:
            return self._connection.call(request, ReadProblemsResponse)
        except Error as error:
            if error.reason != "UNIMPLEMENTED":
                raise
            message = "batches and problems in text need a server of version 0.3.0 or later"
            raise Error(message, error.reason) from None


def refuse_nonzero(name: object, value: object) -> None:
    """Refuses a tuple of two arrays, which is ambiguous.

    It may be two squares, or the rows and the columns that `np.nonzero` gives.
    """
    if type(value) is tuple and len(value) == 2 and getattr(value[0], "ndim", 0) > 0:
        raise invalid(
            f"{name} is a tuple of two arrays, as np.nonzero gives; "
            "give (row, column) pairs in a list or one array, as np.argwhere does"
        )


def _cell(name: object, value: object) -> object:
    """A cell as JSON can hold it: None if it is missing, and text if it is infinite."""
    if type(value) in (int, str, list):
        return value
    refuse_nonzero(name, value)
    if is_missing(value):
        return None
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def as_container(value: object) -> object:
    """What JSON has for an array, a mapping or any other collection."""
    if (plain := unwrapped(value)) is not value:
        return plain
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"it has a value of type {type(value).__name__}")


def _plain(value: object) -> object:
    """A value that JSON lacks, as a container or else as text, which the server then judges."""
    try:
        return as_container(value)
    except TypeError:
        return str(value)


as_json = json.JSONEncoder(allow_nan=False, separators=(",", ":"), default=_plain).encode
