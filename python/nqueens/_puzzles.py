"""Streams of puzzles."""

import warnings
from contextlib import closing
from typing import TypedDict

from nqueens._connection import Connection
from nqueens.v1 import nqueens_pb2 as api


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


def generate(connection: Connection, request: api.GenerateRequest) -> list[Puzzle]:
    """A retry makes the same puzzles from the start, so those that have come are skipped."""
    puzzles: list[Puzzle] = []
    method = connection.queens.Generate
    with closing(connection.stream(method, request, api.GenerateResponse)) as batches:
        for batch in batches:
            puzzles += (
                Puzzle(
                    n=it.n,
                    board=list(it.board),
                    solution=list(it.solution),
                    difficulty=it.difficulty,
                    key=it.key,
                )
                for it in batch.puzzles[len(puzzles) - batch.first_index :]
            )
            if batch.shortfall:
                warnings.warn(batch.shortfall, stacklevel=3)
    return puzzles
