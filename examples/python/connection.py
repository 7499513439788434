"""Connects with the credentials in the variables that the command line reads too."""

import os
from pathlib import Path

import grpc


def file_in(variable: str) -> bytes | None:
    name = os.environ.get(variable)
    return Path(name).read_bytes() if name else None


def connect(address: str) -> grpc.Channel:
    """Any credential turns TLS on, since gRPC sends a token over nothing else."""
    authority = file_in("NQUEENS_CA")
    certificate = file_in("NQUEENS_CLIENT_CERT")
    token = os.environ.get("NQUEENS_TOKEN")
    # gRPC would send even a call to this machine through http_proxy.
    is_local = address.startswith(("localhost:", "127.", "[::1]:"))
    options = [("grpc.enable_http_proxy", int(not is_local))]
    if not (authority or certificate or token):
        return grpc.insecure_channel(address, options)
    key = file_in("NQUEENS_CLIENT_KEY")
    credentials = grpc.ssl_channel_credentials(authority, key, certificate)
    if token:
        bearer = grpc.access_token_call_credentials(token)
        credentials = grpc.composite_channel_credentials(credentials, bearer)
    return grpc.secure_channel(address, credentials, options)
