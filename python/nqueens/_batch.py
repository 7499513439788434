"""Counts many problems in order, and sends again those that a passing failure left unanswered."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from itertools import islice

from nqueens._connection import Connection, Retries, Stream
from nqueens._errors import Error, from_message
from nqueens._ordered import in_order
from nqueens._reading import Reader
from nqueens._skipped import Skipped, skipped_in
from nqueens.v1.nqueens_pb2 import CountManyRequest, CountManyResponse, ReadProblem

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

    def __init__(
        self,
        connection: Connection,
        requests: list[ReadProblem | Error],
        on_progress: Callable[[int], object],
    ) -> None:
        self._connection = connection
        self._on_progress = on_progress
        self._requests = {at: it for at, it in enumerate(requests) if not isinstance(it, Error)}
        self._results = {
            at: CountResult(None, False, it)
            for at, it in enumerate(requests)
            if isinstance(it, Error)
        }
        self._size = len(requests)
        # This is halved whenever a request is too large for the server.
        self._most_in_a_call = len(requests)
        self._call = self._begin()

    def _begin(self) -> Stream[CountManyResponse]:
        unanswered = (at for at in range(self._size) if at not in self._results)
        self._sent = list(islice(unanswered, self._most_in_a_call))
        request = CountManyRequest(requests=[self._requests[at].request for at in self._sent])
        return self._connection.begin(request, CountManyResponse)

    def results(self) -> list[CountResult]:
        retries = Retries(self._connection.retry_time)
        self._on_progress(len(self._results))
        while True:
            try:
                self._receive(retries)
            except Error as error:
                if error.reason != "MESSAGE_TOO_LARGE":
                    retries.wait_or_raise(error)
                elif len(self._sent) > 1:
                    self._most_in_a_call = len(self._sent) // 2
                elif self._sent:
                    self._results[self._sent[0]] = CountResult(None, False, error)
                    self._on_progress(1)
            if len(self._results) == self._size:
                return [self._results[at] for at in range(self._size)]
            self._call = self._begin()

    def _receive(self, retries: Retries) -> None:
        """Raises, after the rest are answered, if a problem should be sent again."""
        passing = None
        for message in self._call:
            before = len(self._results)
            for answer in message.answers:
                at = self._sent[int(answer.id)]
                if answer.HasField("response"):
                    response = answer.response
                    skipped = skipped_in(self._requests[at])
                    self._results[at] = CountResult(
                        int(response.count), response.cached, None, skipped
                    )
                elif retries.may_retry(error := from_message(answer.error)):
                    passing = error
                else:
                    self._results[at] = CountResult(None, False, error)
            if len(self._results) > before:
                retries.reset()
                self._on_progress(len(self._results) - before)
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
    def send(rows: list[object]) -> _Group:
        return _Group(connection, reader.read(rows), on_progress)

    return in_order(problems, send, _GROUPS_AHEAD)
