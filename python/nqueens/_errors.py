"""Failures as exceptions."""

from collections.abc import Iterable

import grpc
from google.protobuf.any_pb2 import Any
from google.rpc import code_pb2, error_details_pb2, status_pb2

from nqueens.v1 import common_pb2


class Error(Exception):
    """Any failure of a call. `reason` is stable, so test it rather than the message.

    It is one of the reasons of the gRPC API, or else the name of a gRPC status code.
    """

    def __init__(self, message: str, reason: str, retry_after: float | None = None) -> None:
        super().__init__(message, reason, retry_after)
        self.message = message
        self.reason = reason
        self.retry_after = retry_after
        """The seconds after which the server asks to be tried again."""

    def __str__(self) -> str:
        return self.message


class InvalidArgumentError(Error, ValueError):
    """The problem or an option is wrong."""


class AccessError(Error):
    """The token or the certificate is missing or wrong, or does not allow this call."""


class NotFoundError(Error):
    """There is no such job."""


class TooLongError(Error):
    """It is too much work for a direct call. A count can run as a job."""


class OutOfTimeError(Error):
    """The call passed one of the server's limits on time."""


class OverloadedError(Error):
    """The server stayed at one of its bounds for all of `retry_time`."""


class UnavailableError(Error):
    """The server cannot be reached or started."""


class CancelledError(Error):
    """The call or the job was cancelled."""


class DataLossError(Error):
    """Two computations disagree, or a check failed."""


class UndecidedError(Error):
    """The search ran out of time or memory, with no board and no proof that there is none."""


_BY_CODE: dict[int, type[Error]] = {
    code_pb2.INVALID_ARGUMENT: InvalidArgumentError,
    code_pb2.OUT_OF_RANGE: InvalidArgumentError,
    code_pb2.UNAUTHENTICATED: AccessError,
    code_pb2.PERMISSION_DENIED: AccessError,
    code_pb2.NOT_FOUND: NotFoundError,
    code_pb2.FAILED_PRECONDITION: TooLongError,
    code_pb2.DEADLINE_EXCEEDED: OutOfTimeError,
    code_pb2.RESOURCE_EXHAUSTED: OverloadedError,
    code_pb2.UNAVAILABLE: UnavailableError,
    code_pb2.CANCELLED: CancelledError,
    code_pb2.DATA_LOSS: DataLossError,
}


def invalid(message: str) -> InvalidArgumentError:
    """A fault that is found before the server is called."""
    return InvalidArgumentError(message, "INVALID_FIELD")


def from_message(error: common_pb2.Error) -> Error:
    """The failure of a job, or of one problem of a batch."""
    return _BY_CODE.get(error.code, Error)(error.message, error.reason)


def from_call(call: grpc.RpcError) -> Error:
    """The failure of a call over gRPC."""
    details: Iterable[Any] = ()
    for entry in call.trailing_metadata() or ():
        if entry.key == "grpc-status-details-bin":
            details = status_pb2.Status.FromString(entry.value).details
    return from_status(call.code().value[0], call.details(), details)


def from_status(code: int, message: str | None, details: Iterable[Any]) -> Error:
    """The failure that a status's code, message and details stand for."""
    info = error_details_pb2.ErrorInfo()
    retry = error_details_pb2.RetryInfo()
    for detail in details:
        # Unpack does nothing if the detail is of another type.
        detail.Unpack(info)
        detail.Unpack(retry)
    name = code_pb2.Code.Name(code)
    delay = retry.retry_delay.ToTimedelta().total_seconds()
    return _BY_CODE.get(code, Error)(message or name, info.reason or name, delay or None)
