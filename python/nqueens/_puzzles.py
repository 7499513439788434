"""Streams of puzzles."""

import logging
import time
import warnings
from contextlib import closing
from typing import TypedDict

from nqueens._connection import Connection
from nqueens.v1 import nqueens_pb2 as api

_SECONDS_BETWEEN_LOGS = 30


class Puzzle(TypedDict):
    """A problem with exactly one solution, and no clue to spare."""

    n: int
    board: list[str]
    """Its rows, with "Q" for a queen, "*" for a blocked square and "." for any other."""
    solution: list[int]
    """The column of each row's queen, from 0."""
    difficulty: int
    key: str
    """The same for puzzles that are rotations or reflections of each other."""
    solution_key: str
    """The same for puzzles whose solutions are. Split a data set by this."""


def generate(connection: Connection, request: api.GenerateRequest) -> list[Puzzle]:
    """All puzzles of a stream. A retry starts over, so those that have come are skipped."""
    # An earlier server would leave each solution_key empty, and so spoil a split.
    connection.require("0.4.0", generate=True)
    puzzles: list[Puzzle] = []
    next_log = time.monotonic()
    with closing(connection.stream(request, api.GenerateResponse)) as batches:
        for batch in batches:
            puzzles += (
                Puzzle(
                    n=it.n,
                    board=list(it.board),
                    solution=list(it.solution),
                    difficulty=it.difficulty,
                    key=it.key,
                    solution_key=it.solution_key,
                )
                for it in batch.puzzles[len(puzzles) - batch.first_index :]
            )
            if batch.progress and time.monotonic() >= next_log:
                next_log = time.monotonic() + _SECONDS_BETWEEN_LOGS
                logging.getLogger("nqueens").warning("generate: %s", batch.progress)
            if batch.shortfall:
                warnings.warn(batch.shortfall, stacklevel=3)
    return puzzles
