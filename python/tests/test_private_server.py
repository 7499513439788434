"""The server that a client starts for itself."""

import os
import shutil
import signal
import socket
from pathlib import Path

import pytest
from support import LONG_N, python, wait_until

import nqueens


def is_listening(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def test_nobody_else_can_call_it_and_it_stops_with_its_client(client):
    address = client._connection._server.address
    with nqueens.Client(address) as stranger, pytest.raises(nqueens.AccessError):
        stranger.count(8)
    client.close()
    assert not is_listening(address)
    with pytest.raises(ValueError, match="closed"):
        client.count(8)


@pytest.mark.parametrize("ending", ["pass", "os._exit(1)", "os.kill(os.getpid(), 9)"])
def test_it_ends_with_python_even_while_it_computes_and_a_forked_child_lives(ending):
    code = f"""
import nqueens, os, sys, warnings
warnings.simplefilter("ignore")
client = nqueens.Client()
client.start_job({LONG_N})
print(client._connection._server.address)
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
{ending}
"""
    with python(code) as process:
        address = process.stdout.readline().strip()
        process.wait()
        wait_until(lambda: not is_listening(address))
    with nqueens.Client() as client:
        job = client.start_job(LONG_N)
        wait_until(lambda: job.status().state == "running")


def test_results_stay_in_the_cache_that_is_named(tmp_path, monkeypatch):
    # Settings for a public server must not reach a private one.
    monkeypatch.setenv("NQUEENS_TLS_CERT", "missing.pem")
    monkeypatch.setenv("NQUEENS_LISTEN", "nowhere")
    for cache, cached in [("-a b.db", False), (tmp_path / "-a b.db", True), (None, False)]:
        with nqueens.Client(cache=cache, threads=1, memory="64MiB") as client:
            assert client.count_many([{"n": 9}])[0].cached == cached


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(nqueens.UnavailableError, match=r"did not start: .*--memory"):
        nqueens.Client(memory="lots")


def test_a_server_that_has_died_is_not_waited_for():
    with nqueens.Client(retry_time=10**6) as client:
        os.kill(client._connection._server._process.pid, signal.SIGKILL)
        with pytest.raises(nqueens.UnavailableError, match="has ended"):
            client.count(8)


def test_the_program_is_found_where_pip_install_target_puts_it(tmp_path):
    shutil.copytree(Path(nqueens.__file__).parent, "libs/nqueens")
    for name, text in [
        ("nqueens-9.dist-info/METADATA", "Name: nqueens\nVersion: 9\n"),
        ("nqueens-9.dist-info/RECORD", "../../bin/nqueens,,\n"),
        ("bin/nqueens", ""),
    ]:
        Path("libs", name).parent.mkdir(exist_ok=True)
        Path("libs", name).write_text(text)
    code = "import sys; sys.path.insert(0, 'libs'); import nqueens._private_server as it"
    found = python(f"{code}; print(it.program())").communicate()[0]
    assert found.strip() == str(tmp_path / "libs/bin/nqueens")


def test_a_program_that_cannot_be_run_says_why(tmp_path, monkeypatch):
    (tmp_path / "nqueens").write_text("")
    monkeypatch.setattr(nqueens._private_server, "program", lambda: str(tmp_path / "nqueens"))
    with pytest.raises(nqueens.UnavailableError, match="chmod"):
        nqueens.Client()
