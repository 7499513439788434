"""One process's way to a server. Each method is given by its path, and raises only our errors."""

import os
from collections.abc import Iterator
from typing import Protocol

import grpc

from nqueens._endpoint import CONNECT_SECONDS, Endpoint
from nqueens._errors import from_call
from nqueens._forked_transport import ForkedTransport

_FIRST_PROCESS = os.getpid()


class Call(Protocol):
    """A stream that has begun. Closing it stops the server's work."""

    def __iter__(self) -> Iterator[bytes]: ...

    def close(self) -> None: ...


class Transport(Protocol):
    """A way to make calls whose messages are already encoded."""

    def call(self, path: str, request: bytes) -> tuple[bytes, str | None]:
        """The response, and the server's version if it tells one."""

    def begin(self, path: str, request: bytes) -> Call: ...

    def close(self) -> None: ...


def connect(endpoint: Endpoint) -> Transport:
    """A transport that suits this process. A wrong address or certificate fails now."""
    is_forked = os.getpid() != _FIRST_PROCESS
    return ForkedTransport(endpoint) if is_forked else _GrpcTransport(endpoint)


class _GrpcTransport:
    """A `Transport` over gRPC, for the process that imported this package."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._channel = endpoint.grpc_channel()
        try:
            self._unary("/grpc.health.v1.Health/Check")(b"", timeout=CONNECT_SECONDS)
        except grpc.RpcError as error:
            # Any other status is an answer, such as that of a proxy with no route for health.
            if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                self.close()
                raise endpoint.unreachable(error.details()) from None

    def call(self, path: str, request: bytes) -> tuple[bytes, str | None]:
        """Makes a unary call. gRPC cancels it if Ctrl-C interrupts it."""
        try:
            response, call = self._unary(path).with_call(request, metadata=self._metadata())
        except grpc.RpcError as error:
            raise from_call(error) from None
        versions = (
            str(value) for key, value in call.initial_metadata() if key == "nqueens-version"
        )
        return response, next(versions, None)

    def begin(self, path: str, request: bytes) -> Call:
        method: grpc.UnaryStreamMultiCallable[bytes, bytes] = self._channel.unary_stream(path)
        return _GrpcCall(method(request, metadata=self._metadata()))

    def close(self) -> None:
        self._channel.close()

    def _unary(self, path: str) -> "grpc.UnaryUnaryMultiCallable[bytes, bytes]":
        return self._channel.unary_unary(path)

    def _metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {token}"),) if (token := self._endpoint.token()) else ()


class _GrpcCall:
    def __init__(self, call: "grpc._CallIterator[bytes]") -> None:
        self._call = call

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from self._call
        except grpc.RpcError as error:
            raise from_call(error) from None

    def close(self) -> None:
        self._call.cancel()
