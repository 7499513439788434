"""Calls to one server: credentials, errors, retries and cancellation."""

import ipaddress
import os
import random
import re
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message

from nqueens._errors import Error, UnavailableError, from_call, invalid
from nqueens._private_server import PrivateServer
from nqueens.v1.job_pb2_grpc import JobServiceStub
from nqueens.v1.nqueens_pb2_grpc import NQueensServiceStub

File: TypeAlias = str | os.PathLike[str]
Response = TypeVar("Response", bound=Message)

_CONNECT_SECONDS = 10
_FIRST_DELAY, _LONGEST_DELAY = 0.1, 2.0
_OPTIONS = {
    # A conflict may name a million queens.
    "grpc.max_receive_message_length": 32 << 20,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 2000,
    # Notices a machine that has vanished in the middle of a long call.
    "grpc.keepalive_time_ms": 60_000,
    "grpc.http2.max_pings_without_data": 0,
    # Otherwise a new client would wait out the back-off of another.
    "grpc.use_local_subchannel_pool": 1,
}


def open_channel(
    address: str, has_token: bool, ca: File | None, cert: File | None, key: File | None
) -> grpc.Channel:
    """Connects, so that a wrong address or certificate fails now and is not retried."""
    parts = re.fullmatch(r"(?:(https?)://)?(([^/\s]+?)(?::[0-9]+)?)/?", address)
    if not parts:
        raise invalid(f"the address must be like HOST:PORT or https://HOST:PORT, not {address!r}")
    scheme, target, host = parts.groups()
    if (cert is None) != (key is None):
        raise invalid("cert and key must be given together")
    if scheme == "http" and (ca or cert):
        raise invalid(f"ca and cert are for TLS, so the address must be https://{target}")
    is_local = _is_loopback(host)
    # gRPC would send even a call to this machine through http_proxy.
    options = [*_OPTIONS.items(), ("grpc.enable_http_proxy", int(not is_local))]
    if scheme == "https" or ca or cert:
        pems = [Path(file).read_bytes() if file else None for file in (ca, key, cert)]
        channel = grpc.secure_channel(target, grpc.ssl_channel_credentials(*pems), options)
        hint = "check that it serves TLS, and check ca and cert"
    else:
        if has_token and not is_local:
            warnings.warn("without TLS, the token crosses the network in the clear", stacklevel=3)
        channel = grpc.insecure_channel(target, options)
        hint = "if it serves TLS, give ca or write https://"
    check: grpc.UnaryUnaryMultiCallable[bytes, bytes]
    check = channel.unary_unary("/grpc.health.v1.Health/Check")
    try:
        check(b"", timeout=_CONNECT_SECONDS)
    except grpc.RpcError as error:
        # Any other status is an answer, such as that of a proxy with no route for health.
        if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
            channel.close()
            message = f"cannot talk to a server at {address} ({hint}): {error.details()}"
            raise UnavailableError(message, "UNAVAILABLE") from None
    return channel


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Retries:
    """Waits between the attempts of one call, for `seconds` in all since it last made progress."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._waited = 0.0

    def reset(self) -> None:
        self._waited = 0.0

    def may_retry(self, error: Error) -> bool:
        is_passing = isinstance(error, UnavailableError) or error.retry_after is not None
        return is_passing and self._waited < self._seconds

    def wait_or_raise(self, error: Error) -> None:
        if not self.may_retry(error):
            raise error
        delay = error.retry_after or min(_FIRST_DELAY + self._waited, _LONGEST_DELAY)
        # Clients that failed together should not come back together.
        time.sleep(delay * random.SystemRandom().uniform(1, 1.2))
        self._waited += delay


class Stream(Generic[Response]):
    """A call that has begun. Closing it stops the server's work."""

    def __init__(self, call: Any) -> None:  # noqa: ANN401
        self._call = call

    def __iter__(self) -> Iterator[Response]:
        try:
            yield from self._call
        except grpc.RpcError as error:
            raise from_call(error) from None

    def close(self) -> None:
        self._call.cancel()


class Connection:
    """The stubs have no types, so each method is told that of its response."""

    def __init__(
        self, channel: grpc.Channel, token: str, retry_time: float, server: PrivateServer | None
    ) -> None:
        self.queens = NQueensServiceStub(channel)
        self.jobs = JobServiceStub(channel)
        self.retry_time = retry_time
        self._channel = channel
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._server = server
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self._channel.close()
        if self._server:
            self._server.stop()

    def call(self, method: Callable[..., Any], request: Message, _: type[Response]) -> Response:
        """Every method may be repeated. gRPC cancels the call if Ctrl-C interrupts it."""
        retries = Retries(self.retry_time)
        while True:
            self._check_open()
            try:
                response: Response = method(request, metadata=self._metadata)
            except grpc.RpcError as call:
                error = from_call(call)
            else:
                return response
            retries.wait_or_raise(error)

    def begin(
        self, method: Callable[..., Any], request: Message, _: type[Response]
    ) -> Stream[Response]:
        self._check_open()
        return Stream(method(request, metadata=self._metadata))

    def stream(
        self, method: Callable[..., Any], request: Message, response_type: type[Response]
    ) -> Generator[Response, None, None]:
        """A retry sends `request` as it then is, so the reader should move it on as it reads."""
        retries = Retries(self.retry_time)
        while True:
            with closing(self.begin(method, request, response_type)) as responses:
                try:
                    for response in responses:
                        retries.reset()
                        yield response
                except Error as error:
                    retries.wait_or_raise(error)
                else:
                    return

    def _check_open(self) -> None:
        if self._is_closed:
            raise ValueError("the client is closed")
        if self._server:
            self._server.check_running()
