"""Tables as problems, and results as columns. Nothing here imports pandas, polars or Arrow."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, Protocol, cast

import narwhals.stable.v2 as nw
from narwhals.dependencies import is_pandas_dataframe
from narwhals.exceptions import NarwhalsError

from nqueens._batch import CountResult
from nqueens._errors import invalid
from nqueens._marking import Mark
from nqueens._reading import Reader
from nqueens._values import unwrapped


class Frame(Protocol):
    """A table of pandas, polars or Arrow."""

    @property
    def columns(self) -> object: ...


class _NewColumn(NamedTuple):
    """A column of results, to be added to a table."""

    cells: list[Any]
    kind: nw.dtypes.DType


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
    """Each row as a dict, with only the columns for which `is_read` is true."""
    used = [column for column, is_used in zip(columns, is_read, strict=True) if is_used]
    names = [name for name, _ in used]
    if twins := [name for name, times in Counter(names).items() if times > 1]:
        raise invalid(f"the frame has two columns named {twins[0]!r}")
    rows = zip(*(cast("Iterable[object]", unwrapped(cells)) for _, cells in used), strict=True)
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
    """A copy of `table` with a column for each field of a mark but its error."""
    squares = nw.List(nw.List(nw.Int64()))
    kinds: dict[str, nw.dtypes.DType] = {
        **dict.fromkeys(["verdict", "reason", "fault"], nw.String()),
        **dict.fromkeys(["fault_squares", "squares_read"], squares),
        **dict.fromkeys(["queens_placed", "attacking_pairs"], nw.Int64()),
    }
    added = {
        name: _NewColumn([getattr(it, name) for it in marks], kind) for name, kind in kinds.items()
    }
    return with_columns(table, **added)


def with_counts(table: Any, results: Sequence[CountResult]) -> Any:  # noqa: ANN401
    """A copy of `table` with the columns `count`, `cached` and `error`."""
    counts = [result.count for result in results]
    fits = all(count is None or count < 2**63 for count in counts)
    return with_columns(
        table,
        count=_NewColumn(counts, nw.Int64() if fits else nw.Decimal(38, 0)),
        cached=_NewColumn([result.cached for result in results], nw.Boolean()),
        error=_NewColumn(
            [result.error and result.error.message for result in results], nw.String()
        ),
    )


def with_columns(table: Any, **added: _NewColumn) -> Any:  # noqa: ANN401
    """A copy of `table` with the `added` columns.

    They replace an earlier result, which is known by all these columns, or by a verdict and a
    reason. Any other column with one of their names is kept, with "input_" before the name.
    """
    names = {name for name, _ in columns_of(table)}
    earlier = next((it for it in (set(added), {"verdict", "reason"}) if names >= it), set())
    new_names = {it: f"input_{it}" for it in added if it in names - earlier}
    if _is_record_batch(table):
        whole = with_columns(_frame(table).to_native(), **added)
        return type(table).from_arrays([it.combine_chunks() for it in whole], schema=whole.schema)
    if isinstance(table, Mapping):
        renamed = {new_names.get(name, name): cells for name, cells in table.items()}
        return renamed | {name: cells for name, (cells, _) in added.items()}
    if is_pandas_dataframe(table):
        table = table.rename(columns=new_names)
        series = nw.dependencies.get_pandas().Series
        for name, (cells, kind) in added.items():
            # Any other type would round a large count, and make NaN of None, which is true.
            is_plain = kind == nw.Boolean or (kind == nw.Int64 and name != "count")
            table[name] = series(cells, table.index, None if is_plain and cells else object)
        return table
    frame = _frame(table).rename(new_names)
    for name, (cells, kind) in added.items():
        exact = [it if it is None else Decimal(it) for it in cells] if kind == nw.Decimal else cells
        frame = frame.with_columns(nw.new_series(name, exact, kind, backend=frame.implementation))
    return frame.to_native()


def _is_record_batch(table: object) -> bool:
    """Whether `table` is a batch from one of Arrow's streams, which narwhals does not read."""
    arrow = nw.dependencies.get_pyarrow()
    return arrow is not None and isinstance(table, arrow.RecordBatch)


def _frame(table: Any) -> nw.DataFrame[Any]:  # noqa: ANN401
    if _is_record_batch(table):
        table = nw.dependencies.get_pyarrow().Table.from_batches([table])
    try:
        frame: nw.DataFrame[Any] = nw.from_native(table, eager_only=True)
    except (TypeError, NarwhalsError) as error:
        raise invalid(f"this table cannot be read; collect it if it is lazy: {error}") from None
    return frame
