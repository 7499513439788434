"""Calls to one server: errors, retries and cancellation, from any process."""

import os
import random
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Generic, Literal, TypeVar

from google.protobuf.message import Message

from nqueens._endpoint import Endpoint
from nqueens._errors import Error, UnavailableError
from nqueens._private_server import PrivateServer, SharedServer
from nqueens._transport import Call, Transport, connect
from nqueens.v1.nqueens_pb2 import CountManyRequest, CountManyResponse, ReadProblemsRequest

Response = TypeVar("Response", bound=Message)

_FIRST_DELAY = 0.1
_LONGEST_DELAY = 2.0


class Retries:
    """Waits between the attempts of one call, for `seconds` in all since it last made progress."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._waited = 0.0

    def reset(self) -> None:
        self._waited = 0.0

    def may_retry(self, error: Error) -> bool:
        is_transient = isinstance(error, UnavailableError) or error.retry_after is not None
        return is_transient and self._waited < self._seconds

    def wait_or_raise(self, error: Error) -> None:
        if not self.may_retry(error):
            raise error
        delay = error.retry_after or min(_FIRST_DELAY + self._waited, _LONGEST_DELAY)
        # Clients that failed together should not come back together.
        time.sleep(delay * random.SystemRandom().uniform(1, 1.2))
        self._waited += delay


class Stream(Generic[Response]):
    """A call that has begun. Closing it stops the server's work."""

    def __init__(self, call: Call, response_type: type[Response]) -> None:
        self._call = call
        self._response_type = response_type

    def __iter__(self) -> Iterator[Response]:
        return map(self._response_type.FromString, self._call)

    def close(self) -> None:
        self._call.close()


def _path(request: Message) -> str:
    """The path of the method that takes `request`.

    Each method has a request of its own name, in the file of its service.
    """
    (service,) = request.DESCRIPTOR.file.services_by_name.values()
    return f"/{service.full_name}/{request.DESCRIPTOR.name.removesuffix('Request')}"


class Connection:
    """A client's link to its server.

    A copy of it, pickled or forked, connects to the same server when it is first used.
    """

    def __init__(
        self, endpoint: Endpoint, retry_time: float, server: PrivateServer | SharedServer | None
    ) -> None:
        self.retry_time = retry_time
        self._endpoint = endpoint
        self._server = server
        self._is_closed = False
        # These are keyed by process id. A child must neither use nor close what it has inherited.
        self._transports: dict[int, Transport] = {}
        self._locks: dict[int, threading.Lock] = {}
        self._version: str | None = None

    def __reduce__(self) -> tuple[object, ...]:
        self._check_open()
        return Connection, (self._endpoint, self.retry_time, self._server and self._server.shared)

    def transport(self) -> Transport:
        """This process's transport, which is made at its first use."""
        self._check_open()
        process = os.getpid()
        with self._locks.setdefault(process, threading.Lock()):
            if process not in self._transports:
                self._transports[process] = connect(self._endpoint)
        return self._transports[process]

    def close(self) -> None:
        self._is_closed = True
        if transport := self._transports.get(os.getpid()):
            transport.close()
        if isinstance(self._server, PrivateServer):
            self._server.stop()

    def call(self, request: Message, response_type: type[Response]) -> Response:
        return response_type.FromString(self._call(request))

    def _call(self, request: Message) -> bytes:
        """Makes a unary call, with retries. Every method of the API is safe to repeat."""
        retries = Retries(self.retry_time)
        while True:
            transport = self.transport()
            try:
                response, self._version = transport.call(
                    _path(request), request.SerializeToString()
                )
            except Error as error:
                retries.wait_or_raise(error)
            else:
                return response

    def begin(self, request: Message, response_type: type[Response]) -> Stream[Response]:
        """Begins a stream, with no retries."""
        call = self.transport().begin(_path(request), request.SerializeToString())
        return Stream(call, response_type)

    def stream(
        self, request: Message, response_type: type[Response]
    ) -> Generator[Response, None, None]:
        """The responses of a stream, with retries.

        A retry sends `request` as it then is, so the reader should move it on as it reads.
        """
        retries = Retries(self.retry_time)
        while True:
            with closing(self.begin(request, response_type)) as responses:
                try:
                    for response in responses:
                        retries.reset()
                        yield response
                except Error as error:
                    retries.wait_or_raise(error)
                else:
                    return

    def require(self, version: Literal["0.2.0", "0.3.0", "0.4.0"], **options: object) -> None:
        """Refuses an older server if any of `options` is given, since it would ignore that."""
        given = [name for name, value in options.items() if value]
        if given and not self._server and not self._has_reached(version):
            message = f"{given[0]} needs a server of version {version} or later"
            raise Error(f"{message}, and this one would ignore it", "UNIMPLEMENTED")

    def _has_reached(self, version: str) -> bool:
        """Whether the server is of `version` or later.

        From 0.4.0 a server tells its version. An earlier one is known by the methods it lacks.
        """
        if self._version:
            return True
        try:
            if version == "0.2.0":
                list(self.stream(CountManyRequest(), CountManyResponse))
            else:
                self._call(ReadProblemsRequest())
        except Error as error:
            if error.reason != "UNIMPLEMENTED":
                raise
            return False
        return version != "0.4.0" or bool(self._version)

    def _check_open(self) -> None:
        if self._is_closed:
            raise ValueError("the client is closed")
        if self._server:
            self._server.check_running()
