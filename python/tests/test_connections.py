"""Credentials, lost connections, overload and Ctrl-C."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from support import ALLOW_LONG, LONG_N, USER, DroppingProxy, python, wait_until

import nqueens


def test_only_the_right_credentials_get_in(guarded):
    address = guarded("--tls-client-ca=user.pem").address
    right = {"token": USER, "ca": "server.pem", "cert": "user.pem", "key": "user.key"}
    for change, kind, words in [
        ({"token": None}, nqueens.AccessError, "token"),
        ({"token": "w" * 32}, nqueens.AccessError, "token"),
        ({"token": f"user {USER}"}, nqueens.InvalidArgumentError, "one word"),
        ({"cert": None, "key": None}, nqueens.AccessError, "client certificate"),
        ({"key": None}, nqueens.InvalidArgumentError, "together"),
        ({"ca": "user.pem"}, nqueens.UnavailableError, "check ca"),
        ({"ca": None, "cert": None, "key": None}, nqueens.UnavailableError, "https://"),
        ({"cache": "other.db"}, nqueens.InvalidArgumentError, "private server"),
    ]:
        with pytest.raises(kind, match=words), nqueens.Client(address, **right | change) as client:
            client.count(8)
    with nqueens.Client(f"https://{address}/", **right) as client:
        assert client.count(8) == 92


def test_loopback_is_reached_on_a_machine_with_a_proxy(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent_proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{silent_proxy.getsockname()[1]}")
        for name in ["no_proxy", "NO_PROXY", "https_proxy"]:
            monkeypatch.delenv(name, raising=False)
        code = "import nqueens; print(nqueens.Client().count(8))"
        assert python(code).communicate()[0] == "92\n"


@pytest.mark.parametrize(
    ("call", "limit"),
    [
        (lambda client: client.solutions(14, offset=9, limit=300_000), 1_200_000),
        (lambda client: client.sample(10, size=500_000, seed=3), 1_200_000),
        (
            lambda client: [
                it.count for it in client.count_many({"n": n % 9} for n in range(9000))
            ],
            50_000,
        ),
    ],
)
def test_a_stream_goes_on_after_dropped_connections(serve, call, limit):
    server = serve()
    with nqueens.Client(server.address) as client:
        expected = call(client)
    proxy = DroppingProxy(server.address, limit, limit // 2, limit)
    with closing(proxy), nqueens.Client(proxy.address) as client:
        assert np.array_equal(call(client), expected)
    assert proxy.drops == 3


def test_a_stream_goes_on_after_a_restart_and_gives_up_without_one(serve):
    server = serve()
    with nqueens.Client(server.address) as client:
        batches = client.batches(15)
        first = next(batches)
        server.kill()
        server.start()
        assert np.array_equal(np.concatenate([first, *batches]), client.solutions(15))
    with nqueens.Client(server.address, retry_time=0.3) as client:
        server.kill()
        with pytest.raises(nqueens.UnavailableError):
            client.count_many([{"n": 8}])


def test_an_overloaded_server_is_tried_again(serve):
    server = serve("--max-queued=1", *ALLOW_LONG)
    refusals = 'calls_total{method="Count",code="RESOURCE_EXHAUSTED"}'
    with ThreadPoolExecutor() as threads, nqueens.Client(server.address) as patient:
        with nqueens.Client(server.address, retry_time=0) as hasty:
            threads.submit(hasty.count, LONG_N)
            wait_until(lambda: server.metric("queue_depth") == 1)
            with pytest.raises(nqueens.OverloadedError) as caught:
                hasty.count(8)
            assert (caught.value.reason, caught.value.retry_after) == ("OVERLOADED", 1)
            count = threads.submit(patient.count, 8)
            wait_until(lambda: server.metric(refusals) >= 2)
        assert count.result() == 92


@pytest.mark.parametrize(
    "call", [f"count({LONG_N})", f"count_many([{{'n': {LONG_N}}}] * 3000)", f"sample({LONG_N - 3})"]
)
def test_ctrl_c_cancels_the_work_and_leaves_the_client_usable(serve, call):
    server = serve(*ALLOW_LONG)
    code = f"""
import nqueens, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
client = nqueens.Client("{server.address}")
try:
    client.{call}
except KeyboardInterrupt:
    print(client.count(8))
    input()
"""
    with python(code) as process:
        wait_until(lambda: server.metric("computations_total") > 0)
        assert server.other_calls()
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == "92\n"
        wait_until(lambda: not server.other_calls())
        process.communicate("\n")


def test_a_token_goes_beyond_loopback_in_the_clear_only_on_a_trusted_network(serve, tmp_path):
    (tmp_path / "tokens").write_text(USER)
    # This address is not loopback, though it leads there.
    address = serve("--tokens=tokens").address.replace("127.0.0.1", "0.0.0.0")
    with pytest.raises(nqueens.InvalidArgumentError, match="trusted_network"):
        nqueens.Client(address, token=USER)
    with nqueens.Client(address, token=USER, trusted_network=True) as client:
        assert client.count(8) == 92


def test_only_the_servers_owner_is_an_admin_unasked_even_after_a_restart(serve, monkeypatch):
    server = serve()
    with nqueens.Client(server.address.replace("127.0.0.1", "localhost")) as owner:
        job = owner.start_job(LONG_N)
        with monkeypatch.context() as elsewhere:
            elsewhere.setenv("XDG_DATA_HOME", "/absent")
            with nqueens.Client(server.address) as other, pytest.raises(nqueens.AccessError):
                other.job(job.id).cancel()
        server.kill()
        server.start()
        job.cancel()
        assert job.status().state == "cancelled"
