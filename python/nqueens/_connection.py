"""Calls to one server: credentials, errors, retries and cancellation."""

import ipaddress
import os
import random
import re
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message

from nqueens._errors import Error, UnavailableError, from_call, invalid
from nqueens._owner_token import owner_token
from nqueens._private_server import PrivateServer
from nqueens.v1.job_pb2_grpc import JobServiceStub
from nqueens.v1.nqueens_pb2 import (
    CountManyRequest,
    CountManyResponse,
    ReadProblemsRequest,
    ReadProblemsResponse,
)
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


@dataclass(frozen=True, slots=True)
class Credentials:
    token: str
    ca: File | None = None
    cert: File | None = None
    key: File | None = None
    trusted_network: bool = False


def connect(address: str, given: Credentials) -> tuple[grpc.Channel, Callable[[], str]]:
    """The channel, and what gives its token. A wrong address or certificate fails now."""
    parts = re.fullmatch(r"(?:(https?)://)?(([^/\s]+?)(?::([0-9]+))?)/?", address)
    if not parts:
        raise invalid(f"the address must be like HOST:PORT or https://HOST:PORT, not {address!r}")
    scheme, target, host, port = parts.groups()
    if not all("!" <= character <= "~" for character in given.token):
        raise invalid("the token must be one word of ASCII, without its role")
    if (given.cert is None) != (given.key is None):
        raise invalid("cert and key must be given together")
    if scheme == "http" and (given.ca or given.cert):
        raise invalid(f"ca and cert are for TLS, so the address must be https://{target}")
    is_tls, loopback = bool(scheme == "https" or given.ca or given.cert), _on_loopback(host)
    if given.token and not (is_tls or loopback or given.trusted_network):
        raise invalid(
            "the token would cross the network in the clear. Use https://, or give"
            " trusted_network=True if you trust all who are on it"
        )
    own = next((ip for ip in loopback if port and not given.token and owner_token(ip, port)), None)
    # gRPC would send even a call to this machine through http_proxy.
    options = [*_OPTIONS.items(), ("grpc.enable_http_proxy", int(not loopback))]
    if is_tls:
        pems = [_read(file) if file else None for file in (given.ca, given.key, given.cert)]
        channel = grpc.secure_channel(target, grpc.ssl_channel_credentials(*pems), options)
        hint = "check that it serves TLS, and check ca and cert"
    else:
        # Another user may listen on the other address of "localhost".
        if own:
            target = f"[{own}]:{port}" if ":" in own else f"{own}:{port}"
        channel = grpc.insecure_channel(target, options)
        hint = "if it serves TLS, give ca or write https://"
    _check(channel, address, hint)
    # The owner's token is new after each restart.
    return channel, lambda: owner_token(own, port) if own else given.token


def _read(file: File) -> bytes:
    try:
        return Path(file).expanduser().read_bytes()
    except OSError as error:
        raise invalid(f"cannot read {file}: {error.strerror}") from None


def _check(channel: grpc.Channel, address: str, hint: str) -> None:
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


def _on_loopback(host: str) -> list[str]:
    """The addresses of `host`, if they are sure to be on loopback."""
    try:
        ip = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return ["127.0.0.1", "::1"] if host.lower() == "localhost" else []
    return [str(ip)] if ip.is_loopback else []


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
        self,
        channel: grpc.Channel,
        token: Callable[[], str],
        retry_time: float,
        server: PrivateServer | None,
    ) -> None:
        self.queens = NQueensServiceStub(channel)
        self.jobs = JobServiceStub(channel)
        self.retry_time = retry_time
        self._channel = channel
        self._token = token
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
                response: Response = method(request, metadata=self._metadata())
            except grpc.RpcError as call:
                error = from_call(call)
            else:
                return response
            retries.wait_or_raise(error)

    def begin(
        self, method: Callable[..., Any], request: Message, _: type[Response]
    ) -> Stream[Response]:
        self._check_open()
        return Stream(method(request, metadata=self._metadata()))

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

    def require(self, version: Literal["0.2.0", "0.3.0"], **options: object) -> None:
        """Refuses an older server if any of `options` is given, since it would ignore that field.

        No server tells its version, but each release has a call that the earlier ones lack.
        """
        if self._server or not (given := [name for name, value in options.items() if value]):
            return
        try:
            if version == "0.2.0":
                list(self.stream(self.queens.CountMany, CountManyRequest(), CountManyResponse))
            else:
                self.call(self.queens.ReadProblems, ReadProblemsRequest(), ReadProblemsResponse)
        except Error as error:
            if error.reason != "UNIMPLEMENTED":
                raise
            message = f"{given[0]} needs a server of version {version} or later"
            raise Error(f"{message}, and this one would ignore it", error.reason) from None

    def _metadata(self) -> list[tuple[str, str]]:
        return [("authorization", f"Bearer {token}")] if (token := self._token()) else []

    def _check_open(self) -> None:
        if self._is_closed:
            raise ValueError("the client is closed")
        if self._server:
            self._server.check_running()
