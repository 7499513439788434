"""Streams of packed boards, as arrays. Each goes on where it was after a dropped connection."""

from collections.abc import Generator
from contextlib import closing
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nqueens._connection import Connection
from nqueens.v1 import nqueens_pb2 as api

Boards: TypeAlias = NDArray[np.uint8]
"""A row for each board, which holds the column of each row's queen."""

Batches: TypeAlias = Generator[Boards, None, None]


def _array(packed: bytes | bytearray, count: int, n: int) -> Boards:
    return np.frombuffer(packed, np.uint8).reshape(count, n)


def solutions(connection: Connection, request: api.StreamSolutionsRequest) -> Batches:
    """The batches of a stream. It moves `request` on, so that a retry resumes after them."""
    with closing(connection.stream(request, api.StreamSolutionsResponse)) as batches:
        for batch in batches:
            request.resume_token = batch.resume_token
            if request.HasField("limit"):
                request.limit -= batch.board_count
            if batch.board_count:
                yield _array(batch.packed, batch.board_count, request.n)


def sample(connection: Connection, request: api.SampleRequest) -> Batches:
    """The batches of a sample. A retry starts over, so boards that have come are skipped."""
    received = 0
    with closing(connection.stream(request, api.SampleResponse)) as batches:
        for batch in batches:
            new = _array(batch.packed, batch.board_count, request.n)[received - batch.first_index :]
            received += len(new)
            yield new


def writable(batches: Batches) -> Batches:
    """A copy of each batch, since an array over the bytes of a message is read-only."""
    with closing(batches):
        yield from (batch.copy() for batch in batches)


def joined(batches: Batches, n: int) -> Boards:
    """All batches as one array.

    One buffer grows in place, where joining at the end would take twice the memory.
    """
    packed = bytearray()
    count = 0
    with closing(batches):
        for batch in batches:
            packed += batch.data
            count += len(batch)
    return _array(packed, count, n)
