"""Calls from a forked process, in which gRPC may hang.

They go by the Connect protocol over HTTP/1.1, which needs no threads and shares nothing with the
parent. A call has a connection to itself while it lasts.
"""

import base64
import contextlib
import json
import ssl
import struct
from collections.abc import Generator, Iterator
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any

from google.protobuf.any_pb2 import Any as Detail
from google.rpc import code_pb2

from nqueens._endpoint import CONNECT_SECONDS, Endpoint
from nqueens._errors import Error, UnavailableError, from_status, invalid

# Flags, and the length of a stream's message.
_ENVELOPE = struct.Struct(">BI")
_IS_LAST = 2


class ForkedTransport:
    """A `Transport` over HTTP/1.1. It keeps the connections of unary calls for later ones."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._tls = _tls_of(endpoint) if endpoint.is_tls else None
        try:
            self._idle = [self._open()]
        except OSError as error:
            raise endpoint.unreachable(error) from None

    def call(self, path: str, request: bytes) -> tuple[bytes, str | None]:
        with _as_our_errors(), contextlib.ExitStack() as on_failure:
            connection = on_failure.enter_context(contextlib.closing(self._take()))
            self._send(connection, path, "application/proto", request)
            response = _response(connection)
            body = response.read()
            on_failure.pop_all()
        if connection.sock:
            self._idle.append(connection)
        return body, response.getheader("nqueens-version")

    def begin(self, path: str, request: bytes) -> Generator[bytes, None, None]:
        with _as_our_errors(), contextlib.closing(self._open()) as connection:
            envelope = _ENVELOPE.pack(0, len(request)) + request
            self._send(connection, path, "application/connect+proto", envelope)
            response = _response(connection)
            while True:
                flags, length = _ENVELOPE.unpack(_exactly(response, _ENVELOPE.size))
                message = _exactly(response, length)
                if flags & _IS_LAST:
                    break
                yield message
        if error := json.loads(message).get("error"):
            raise _error(error)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> HTTPConnection:
        """An idle connection, or a new one. If the server has closed it, the call is retried."""
        try:
            return self._idle.pop()
        except IndexError:
            return self._open()

    def _open(self) -> HTTPConnection:
        target = self._endpoint.target
        if self._tls:
            connection: HTTPConnection = HTTPSConnection(
                target, timeout=CONNECT_SECONDS, context=self._tls
            )
        else:
            connection = HTTPConnection(target, timeout=CONNECT_SECONDS)
        try:
            connection.connect()
        except OSError:
            connection.close()
            raise
        connection.sock.settimeout(None)
        return connection

    def _send(self, connection: HTTPConnection, path: str, content_type: str, body: bytes) -> None:
        headers = {"content-type": content_type, "connect-protocol-version": "1"}
        if token := self._endpoint.token():
            headers["authorization"] = f"Bearer {token}"
        # A server that refuses a request may say why before it has all of it.
        with contextlib.suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
            connection.request("POST", path, body, headers)


def _tls_of(endpoint: Endpoint) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=endpoint.ca)
        # As gRPC does, it takes certificates that people make with one line of openssl.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if endpoint.cert:
            context.load_cert_chain(endpoint.cert, endpoint.key)
    except OSError as error:
        raise invalid(f"cannot read ca, cert or key: {error}") from None
    return context


@contextlib.contextmanager
def _as_our_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPException) as error:
        message = f"lost the connection to the server: {error!r}"
        raise UnavailableError(message, "UNAVAILABLE") from None


def _response(connection: HTTPConnection) -> HTTPResponse:
    """The response to the request that was sent. It raises unless the status is 200."""
    response = connection.getresponse()
    if response.status == 200:
        return response
    try:
        error = _error(json.loads(response.read()))
    except (ValueError, KeyError, TypeError):
        message = (
            f"the server answered with HTTP status {response.status}. A forked process calls it by"
            " Connect over HTTP/1.1; if that cannot reach it, use multiprocessing's 'spawn'"
        )
        error = Error(message, "UNIMPLEMENTED")
    raise error


def _exactly(response: HTTPResponse, length: int) -> bytes:
    """The next `length` bytes of a stream."""
    data = response.read(length)
    if len(data) < length:
        raise ConnectionError("the stream ended early")
    return data


def _error(error: dict[str, Any]) -> Error:
    """The exception for an error in Connect's JSON."""
    name = error["code"].upper().replace("CANCELED", "CANCELLED")
    details = [
        Detail(type_url=f"/{it['type']}", value=base64.b64decode(it["value"] + "=="))
        for it in error.get("details", ())
    ]
    return from_status(code_pb2.Code.Value(name), error.get("message"), details)
