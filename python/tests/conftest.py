"""Fixtures: a folder for each test, servers and clients."""

import subprocess

import pytest
from support import ADMIN, USER, Server

import nqueens


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NQUEENS_CACHE", str(tmp_path / "cache.db"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("NQUEENS_THREADS", "2")


@pytest.fixture
def serve():
    servers = []

    def start(*flags):
        servers.append(Server(*flags))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def guarded(serve, tmp_path):
    """Starts a server with TLS and tokens. Each certificate is its own authority."""
    for name in ["server", "user"]:
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
            f" -keyout {name}.key -out {name}.pem -subj /CN={name}"
            " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        )
        subprocess.run(command.split(), check=True, capture_output=True)
    (tmp_path / "tokens").write_text(f"user {USER} ada\nadmin {ADMIN} root\n")
    guards = ["--tls-cert=server.pem", "--tls-key=server.key", "--tokens=tokens"]
    return lambda *flags: serve(*guards, *flags)


@pytest.fixture
def client():
    with nqueens.Client() as client:
        yield client


@pytest.fixture(params=["private", "remote"])
def any_client(request):
    if request.param == "private":
        yield request.getfixturevalue("client")
    else:
        address = request.getfixturevalue("guarded")().address
        with nqueens.Client(address, token=USER, ca="server.pem") as client:
            yield client
