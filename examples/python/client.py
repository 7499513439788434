"""Calls the server through plain generated stubs. ../README.md says how to run it."""

import sys

import grpc

from nqueens.v1.nqueens_pb2 import CountRequest, StreamSolutionsRequest
from nqueens.v1.nqueens_pb2_grpc import NQueensServiceStub

address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
# gRPC would send even a call to this machine through http_proxy.
with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
    stub = NQueensServiceStub(channel)
    # Counts are strings on the wire, since they outgrow 64 bits.
    print("count:", int(stub.Count(CountRequest(n=12)).count))
    for batch in stub.StreamSolutions(StreamSolutionsRequest(n=6)):
        for board in batch.boards:
            print("board:", *board.columns)
