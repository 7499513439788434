"""Sends rows to a server in groups, a few ahead of the reader, and gives their results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Protocol, TypeVar

_GROUP_SIZE = 1000

Result_co = TypeVar("Result_co", covariant=True)


class Group(Protocol[Result_co]):
    """Some consecutive rows that the server is working on."""

    def results(self) -> Iterable[Result_co]:
        """Waits for the result of each row."""

    def close(self) -> None:
        """Says that the results are no longer wanted."""


def in_order(
    rows: Iterable[object], send: Callable[[list[object]], Group[Result_co]], groups_ahead: int
) -> Generator[Result_co, None, None]:
    """Memory stays bounded, since no more than `groups_ahead` groups are ever unread."""
    unsent = iter(rows)
    groups = deque[Group[Result_co]]()
    try:
        while True:
            while len(groups) < groups_ahead and (some := list(islice(unsent, _GROUP_SIZE))):
                groups.append(send(some))
            if not groups:
                return
            # The group stays in the queue while it is awaited, so that a failure closes it too.
            results = groups[0].results()
            groups.popleft()
            yield from results
    finally:
        for group in groups:
            group.close()
