"""Many counts, in order. They go in groups, and only a few groups are read ahead."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from itertools import islice

from nqueens._connection import Connection, Retries, Stream
from nqueens._errors import Error, from_message
from nqueens._reading import Reader
from nqueens._skipped import Skipped, skipped_in
from nqueens.v1.nqueens_pb2 import CountManyRequest, CountManyResponse, ReadProblem

_GROUP_SIZE = 1000
_GROUPS_AHEAD = 4


@dataclass(frozen=True, slots=True)
class CountResult:
    """The answer to one problem of a batch: a `count`, or else an `error`."""

    count: int | None
    cached: bool
    error: Error | None
    skipped: Skipped | None = None


class _Group:
    """Some consecutive problems, and the call that is counting those that have no answer."""

    def __init__(self, connection: Connection, requests: list[ReadProblem | Error]) -> None:
        self._connection = connection
        self._requests = {at: it for at, it in enumerate(requests) if not isinstance(it, Error)}
        self.results = {
            at: CountResult(None, False, it)
            for at, it in enumerate(requests)
            if isinstance(it, Error)
        }
        self.size = self._most_in_a_call = len(requests)
        self._call = self._begin()

    def _begin(self) -> Stream[CountManyResponse]:
        unanswered = (at for at in range(self.size) if at not in self.results)
        self._sent = list(islice(unanswered, self._most_in_a_call))
        request = CountManyRequest(requests=[self._requests[at].request for at in self._sent])
        return self._connection.begin(request, CountManyResponse)

    def finish(self, on_progress: Callable[[int], object]) -> None:
        retries = Retries(self._connection.retry_time)
        on_progress(len(self.results))
        while True:
            try:
                self._receive(retries, on_progress)
            except Error as error:
                if error.reason != "MESSAGE_TOO_LARGE":
                    retries.wait_or_raise(error)
                elif len(self._sent) > 1:
                    self._most_in_a_call = len(self._sent) // 2
                elif self._sent:
                    self.results[self._sent[0]] = CountResult(None, False, error)
                    on_progress(1)
            if len(self.results) == self.size:
                return
            self._call = self._begin()

    def _receive(self, retries: Retries, on_progress: Callable[[int], object]) -> None:
        """Raises, after the rest are answered, if a problem should be sent again."""
        passing = None
        for message in self._call:
            before = len(self.results)
            for answer in message.answers:
                at = self._sent[int(answer.id)]
                if answer.HasField("response"):
                    response, skipped = answer.response, skipped_in(self._requests[at])
                    self.results[at] = CountResult(
                        int(response.count), response.cached, None, skipped
                    )
                elif retries.may_retry(error := from_message(answer.error)):
                    passing = error
                else:
                    self.results[at] = CountResult(None, False, error)
            if len(self.results) > before:
                retries.reset()
                on_progress(len(self.results) - before)
        if passing:
            raise passing

    def close(self) -> None:
        self._call.close()


def count_in_order(
    connection: Connection,
    reader: Reader,
    problems: Iterable[object],
    on_progress: Callable[[int], object],
) -> Generator[CountResult, None, None]:
    rows, groups = iter(problems), deque[_Group]()
    try:
        while True:
            while len(groups) < _GROUPS_AHEAD and (some := list(islice(rows, _GROUP_SIZE))):
                groups.append(_Group(connection, reader.read(some)))
            if not groups:
                return
            groups[0].finish(on_progress)
            group = groups.popleft()
            yield from (group.results[at] for at in range(group.size))
    finally:
        for group in groups:
            group.close()
