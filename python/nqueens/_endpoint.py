"""Where a server is, and what to show it. This is all that another process needs to reach it."""

import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import grpc

from nqueens._errors import UnavailableError, invalid
from nqueens._owner_token import owner_token

File: TypeAlias = str | os.PathLike[str]

CONNECT_SECONDS = 10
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
    """The arguments of `Client` that say who calls, and whom it trusts."""

    token: str
    ca: File | None = None
    cert: File | None = None
    key: File | None = None
    trusted_network: bool = False


class Endpoint:
    """A server's address and the credentials for it, checked against each other."""

    def __init__(self, address: str, given: Credentials) -> None:
        parts = re.fullmatch(r"(?:(https?)://)?(([^/\s]+?)(?::([0-9]+))?)/?", address)
        if not parts:
            raise invalid(
                f"the address must be like HOST:PORT or https://HOST:PORT, not {address!r}"
            )
        scheme, target, host, port = parts.groups()
        if not all("!" <= character <= "~" for character in given.token):
            raise invalid("the token must be one word of ASCII, without its role")
        if (given.cert is None) != (given.key is None):
            raise invalid("cert and key must be given together")
        if scheme == "http" and (given.ca or given.cert):
            raise invalid(f"ca and cert are for TLS, so the address must be https://{target}")
        is_tls = bool(scheme == "https" or given.ca or given.cert)
        loopback = _on_loopback(host)
        if given.token and not (is_tls or loopback or given.trusted_network):
            raise invalid(
                "the token would cross the network in the clear. Use https://, or give"
                " trusted_network=True if you trust all who are on it"
            )
        # The address at which this user runs a server, whose owner's token is then sent.
        own = None
        if port and not given.token:
            own = next((ip for ip in loopback if owner_token(ip, port)), None)
        # Another user may listen on the other address of "localhost".
        if own and not is_tls:
            target = f"[{own}]:{port}" if ":" in own else f"{own}:{port}"
        self.address = address
        self.target: str = target
        self.is_tls = is_tls
        # A process that gets a copy may have another working folder.
        self.ca = _absolute(given.ca)
        self.key = _absolute(given.key)
        self.cert = _absolute(given.cert)
        self._is_on_loopback = bool(loopback)
        self._owner = (own, port) if own else None
        self._token = given.token

    def token(self) -> str:
        """The token for the next call. The owner's is read each time, as a restart changes it."""
        return owner_token(*self._owner) if self._owner else self._token

    def grpc_channel(self) -> grpc.Channel:
        # gRPC would send even a call to this machine through http_proxy.
        options = [*_OPTIONS.items(), ("grpc.enable_http_proxy", int(not self._is_on_loopback))]
        if not self.is_tls:
            return grpc.insecure_channel(self.target, options)
        pems = [_read(file) if file else None for file in (self.ca, self.key, self.cert)]
        return grpc.secure_channel(self.target, grpc.ssl_channel_credentials(*pems), options)

    def unreachable(self, cause: object) -> UnavailableError:
        """The error for a failed connection, with a hint about TLS."""
        if self.is_tls:
            hint = "check that it serves TLS, and check ca and cert"
        else:
            hint = "if it serves TLS, give ca or write https://"
        message = f"cannot talk to a server at {self.address} ({hint}): {cause}"
        return UnavailableError(message, "UNAVAILABLE")


def _absolute(file: File | None) -> Path | None:
    return Path(file).expanduser().absolute() if file else None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise invalid(f"cannot read {file}: {error.strerror}") from None


def _on_loopback(host: str) -> list[str]:
    """The addresses of `host`, if they are sure to be on loopback."""
    try:
        ip = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return ["127.0.0.1", "::1"] if host.lower() == "localhost" else []
    return [str(ip)] if ip.is_loopback else []
