"""A client of the nqueens server. ../README.md says how to run it."""

import sys
import time
from collections.abc import Iterator, Sequence

import grpc
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from connection import connect
from nqueens.v1 import common_pb2, nqueens_pb2
from nqueens.v1.nqueens_pb2_grpc import NQueensServiceStub

MAX_RETRIES = 10


def count(stub: NQueensServiceStub, n: int) -> int:
    """Counts are strings on the wire, since they outgrow 64 bits."""
    return int(stub.Count(nqueens_pb2.CountRequest(n=n)).count)


def solutions(stub: NQueensServiceStub, n: int) -> Iterator[Sequence[int]]:
    """Yields every board once, even if the connection drops or the server restarts."""
    request = nqueens_pb2.StreamSolutionsRequest(n=n)
    retries = 0
    while True:
        try:
            for batch in stub.StreamSolutions(request):
                yield from (board.columns for board in batch.boards)
                request.resume_token = batch.resume_token
                retries = 0
        except grpc.RpcError as error:
            retries += 1
            if error.code() != grpc.StatusCode.UNAVAILABLE or retries > MAX_RETRIES:
                raise
            print("connection lost; resuming", file=sys.stderr)
            time.sleep(0.1 * 2**retries)
        else:
            return


def count_all(
    stub: NQueensServiceStub, problems: dict[str, nqueens_pb2.CountRequest]
) -> dict[str, str]:
    """Answers come as they finish, so each carries the id of its problem."""
    items = (
        nqueens_pb2.BatchCountRequest(id=name, request=request)
        for name, request in problems.items()
    )
    return {
        answer.id: answer.error.reason if answer.HasField("error") else answer.response.count
        for answer in stub.BatchCount(items)
    }


def explain(error: grpc.RpcError) -> str:
    """The reason is stable, so programs should test it rather than the message."""
    status = rpc_status.from_call(error)  # type: ignore[arg-type]
    if status is None:
        raise error
    info = error_details_pb2.ErrorInfo()
    bad_request = error_details_pb2.BadRequest()
    for detail in status.details:
        # Unpack does nothing if the detail is of another type.
        detail.Unpack(info)
        detail.Unpack(bad_request)
    fields = " ".join(violation.field for violation in bad_request.field_violations)
    return f"{info.reason} in {fields}"


def main(address: str = "127.0.0.1:50051") -> None:
    with connect(address) as channel:
        stub = NQueensServiceStub(channel)
        print("count:", count(stub, 12))

        boards = solutions(stub, 14)
        print("first board:", *next(boards), flush=True)
        print("boards:", 1 + sum(1 for _ in boards))

        corner = common_pb2.Constraints(queens=[common_pb2.Square(row=0, column=0)])
        problems = {
            "classic": nqueens_pb2.CountRequest(n=8),
            "corner": nqueens_pb2.CountRequest(n=8, constraints=corner),
            "negative": nqueens_pb2.CountRequest(n=-1),
        }
        for name, answer in sorted(count_all(stub, problems).items()):
            print(f"batch {name}: {answer}")

        try:
            count(stub, 99)
        except grpc.RpcError as error:
            print("error:", explain(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
