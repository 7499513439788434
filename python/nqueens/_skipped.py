"""Reports of the text that the server's readers passed over."""

import inspect
import warnings
from dataclasses import dataclass

from nqueens.v1.nqueens_pb2 import ReadProblem


class SkippedWarning(UserWarning):
    """Lines of a problem or columns of a table were not read, since they could hold no square."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """The lines of a problem that were not read."""

    count: int
    first_line: int
    first_text: str


def skipped_in(problem: ReadProblem) -> Skipped | None:
    it = problem.skipped
    return Skipped(it.count, it.first_line, it.first_text) if it.count else None


def warn(message: str) -> None:
    """Gives a warning that names the line of the user's own code, however deep the call is."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, SkippedWarning, stacklevel=level)
