"""A client in the workers of a pool, however they were started."""

import multiprocessing
import pickle

import pytest
from support import USER

import nqueens

# Python warns of a fork beside threads, which is just what is tested.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
INHERITED = []


def every_kind_of_call(client):
    with pytest.raises(nqueens.InvalidArgumentError) as unary:
        client.count(-1)
    with pytest.raises(nqueens.InvalidArgumentError) as stream:
        client.generate(3)
    return [
        client.check("<answer>2 4 1 3</answer>", 4),
        client.check_many([{"n": 4, "answer": "1 2 3 4"}] * 2500)[-1],
        [it.count for it in client.count_many([{"n": 8}, {"n": 9}])],
        client.solutions(11).tolist(),
        client.generate((6, 7), 3),
        client.start_job(10).wait(),
        [(it.value.reason, it.value.message) for it in (unary, stream)],
    ]


def with_inherited(_):
    return every_kind_of_call(INHERITED[0])


def with_own(address):
    with nqueens.Client(address) as client:
        return client.count(8)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_share_the_server_of_a_pickled_client(any_client, method):
    expected = every_kind_of_call(any_client)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(every_kind_of_call, [any_client] * 2) == [expected] * 2
    assert any_client.count(8) == 92


def test_a_forked_worker_may_use_the_client_that_it_inherits_or_a_new_one(client, serve):
    expected = every_kind_of_call(client)
    INHERITED[:] = [client]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(with_inherited, range(2)) == [expected] * 2
        assert pool.map(with_own, [None, serve().address]) == [92, 92]
    assert client.count(8) == 92


def count_as(address, token):
    with nqueens.Client(address, token=token, ca="server.pem") as client:
        return client.count(8)


def test_a_forked_worker_fails_as_any_other_does(guarded):
    server = guarded()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(count_as, (server.address, USER)) == 92
        with pytest.raises(nqueens.AccessError):
            pool.apply(count_as, (server.address, USER[::-1] + "x"))
        server.kill()
        with pytest.raises(nqueens.UnavailableError, match="cannot talk"):
            pool.apply(count_as, (server.address, USER))


def test_a_copy_leaves_the_private_server_to_the_client_that_started_it():
    with nqueens.Client() as client:
        saved = pickle.dumps(client)
        with pickle.loads(saved) as copy:
            assert copy.count(8) == 92
        assert client.count(9) == 352
    with pytest.raises(nqueens.UnavailableError, match="keep the client that started it open"):
        pickle.loads(saved).count(8)
