"""Tables as problems, and results as columns. Nothing here imports pandas, polars or Arrow."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Protocol

import narwhals.stable.v2 as nw
from narwhals.dependencies import is_pandas_dataframe
from narwhals.exceptions import NarwhalsError

from nqueens._batch import CountResult
from nqueens._errors import invalid
from nqueens._marking import Mark
from nqueens._reading import Reader


class Frame(Protocol):
    """A table of pandas, polars or Arrow."""

    @property
    def columns(self) -> object: ...


def is_table(problems: object) -> bool:
    return isinstance(problems, Mapping) or hasattr(type(problems), "columns")


def columns_of(table: Any) -> list[tuple[object, Collection[object]]]:  # noqa: ANN401
    """Each column's name, and its cells."""
    if is_pandas_dataframe(table):
        return list(table.items())
    if not isinstance(table, Mapping):
        return [(column.name, column) for column in _frame(table).iter_columns()]
    for name, cells in table.items():
        if not isinstance(cells, Collection) or isinstance(cells, str | bytes | Mapping | set):
            raise invalid(
                f"a mapping is a table, so {name!r} must be a list with a cell for each row"
            )
    if len({len(cells) for cells in table.values()}) > 1:
        raise invalid("the columns have different lengths")
    return list(table.items())


def rows_of(
    columns: Sequence[tuple[object, Collection[object]]], is_read: Iterable[bool]
) -> Iterator[dict[object, object]]:
    used = [column for column, is_used in zip(columns, is_read, strict=True) if is_used]
    names = [name for name, _ in used]
    if twins := [name for name, times in Counter(names).items() if times > 1]:
        raise invalid(f"the frame has two columns named {twins[0]!r}")
    rows = zip(*(_plain(cells) for _, cells in used), strict=True)
    return (dict(zip(names, row, strict=True)) for row in rows)


def problems_in(
    problems: object, reader: Reader, also: str | None = None
) -> tuple[Iterable[object], int | None]:
    """The rows of a table or of anything else, and their number if it is known.

    A table's rows have the columns that `reader` looks at, and `also`.
    """
    if not is_table(problems):
        if isinstance(problems, str) or not isinstance(problems, Iterable):
            raise invalid('problems must be a table, or mappings such as [{"n": 8}]')
        return problems, len(problems) if isinstance(problems, Collection) else None
    columns = columns_of(problems)
    names = [name for name, _ in columns]
    is_used = [
        is_read or name == also
        for name, is_read in zip(names, reader.read_header(names), strict=True)
    ]
    return rows_of(columns, is_used), len(columns[0][1])


def with_marks(table: Any, marks: Sequence[Mark]) -> Any:  # noqa: ANN401
    verdicts, reasons = [mark.verdict for mark in marks], [mark.reason for mark in marks]
    return with_columns(table, verdict=(verdicts, nw.String()), reason=(reasons, nw.String()))


def with_counts(table: Any, results: Sequence[CountResult]) -> Any:  # noqa: ANN401
    counts = [result.count for result in results]
    fits = all(count is None or count < 2**63 for count in counts)
    return with_columns(
        table,
        count=(counts, nw.Int64() if fits else nw.Decimal(38, 0)),
        cached=([result.cached for result in results], nw.Boolean()),
        error=([result.error and result.error.message for result in results], nw.String()),
    )


def with_columns(table: Any, **added: tuple[list[Any], nw.dtypes.DType]) -> Any:  # noqa: ANN401
    """A copy. If it has all these columns, they are an earlier result. Fewer are the user's own."""
    names = {name for name, _ in columns_of(table)}
    own = {} if names >= added.keys() else {it: f"input_{it}" for it in added if it in names}
    if isinstance(table, Mapping):
        renamed = {own.get(name, name): cells for name, cells in table.items()}
        return renamed | {name: cells for name, (cells, _) in added.items()}
    if is_pandas_dataframe(table):
        table, series = table.rename(columns=own), nw.dependencies.get_pandas().Series
        for name, (cells, kind) in added.items():
            # Any other type would round a large count, and make NaN of None, which is true.
            table[name] = series(cells, table.index, bool if kind == nw.Boolean else object)
        return table
    frame = _frame(table).rename(own)
    for name, (cells, kind) in added.items():
        exact = [it if it is None else Decimal(it) for it in cells] if kind == nw.Decimal else cells
        frame = frame.with_columns(nw.new_series(name, exact, kind, backend=frame.implementation))
    return frame.to_native()


def _frame(table: Any) -> nw.DataFrame[Any]:  # noqa: ANN401
    try:
        frame: nw.DataFrame[Any] = nw.from_native(table, eager_only=True)
    except (TypeError, NarwhalsError) as error:
        raise invalid(f"this table cannot be read; collect it if it is lazy: {error}") from None
    return frame


def _plain(cells: Collection[object]) -> Iterable[object]:
    """The cells of polars and Arrow are wrapped until they are made a list."""
    to_list = getattr(cells, "to_pylist", None) or getattr(cells, "to_list", None)
    return to_list() if to_list else cells
