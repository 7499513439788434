"""DataFrames as problems, and results as columns. Nothing here imports pandas to run."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from nqueens._batch import CountResult
from nqueens._errors import invalid
from nqueens._reading import Reader

if TYPE_CHECKING:
    from pandas import DataFrame

_RESULTS = ("count", "cached", "error")


def is_frame(problems: object) -> "TypeGuard[DataFrame]":
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(problems, pandas.DataFrame)


def rows_of(frame: "DataFrame", reader: Reader) -> Iterator[dict[object, object]]:
    is_read = reader.read_header(list(frame.columns))
    used = frame.loc[:, is_read]
    if used.columns.has_duplicates:
        raise invalid(
            f"the frame has two columns named {used.columns[used.columns.duplicated()][0]!r}"
        )
    names = list(used.columns)
    rows = zip(*(used[name] for name in names), strict=True)
    return (dict(zip(names, row, strict=True)) for row in rows)


def with_results(frame: "DataFrame", results: Sequence[CountResult]) -> "DataFrame":
    """All three columns mark an earlier result, and are replaced. Fewer are the user's own."""
    if not all(name in frame.columns for name in _RESULTS):
        frame = frame.rename(columns={name: f"input_{name}" for name in _RESULTS})
    return frame.assign(
        # Any other type would round a large count, or one beside a gap.
        count=np.array([result.count for result in results], dtype=object),
        cached=np.array([result.cached for result in results], dtype=bool),
        error=np.array([result.error and result.error.message for result in results], dtype=object),
    )
