"""Each call, on the private server and on one with TLS and a token."""

import pickle

import numpy as np
import pytest
from support import LONG_N, solutions, wait_until

import nqueens

POSED = {"queens": [(4, 1)], "blocked": [(0, 2)], "excluded_diagonals": [("difference", -7)]}


def test_counts(any_client):
    assert any_client.count(8, queens=[(4, 1)]) == len(solutions(8, [(4, 1)]))
    assert any_client.count(8, **POSED, double_check=True) == len(solutions(8, **POSED))
    assert any_client.count(8, unique=True) == 12
    results = any_client.count_many([{"n": 8}, {"n": 9}])
    assert [(it.count, it.cached, it.error) for it in results] == [
        (92, False, None),
        (352, False, None),
    ]


def test_boards_are_writable_arrays(any_client):
    boards = any_client.solutions(14)
    assert (boards.shape, boards.dtype, boards.flags.writeable) == ((365596, 14), np.uint8, True)
    assert np.array_equal(np.concatenate(list(any_client.batches(14))), boards)
    assert np.array_equal(any_client.solutions(14, limit=5000, offset=77), boards[77:5077])
    assert any_client.solutions(8, **POSED).tolist() == solutions(8, **POSED)
    assert [any_client.solutions(n).shape for n in (0, 3)] == [(1, 0), (0, 3)]
    assert any_client.solutions(8, unique=True).shape == (12, 8)
    assert any_client.solutions(8, limit=0).shape == (0, 8)
    first = next(any_client.batches(18))
    assert first.shape[1] == 18 and first.flags.writeable


def test_samples(any_client):
    boards = any_client.sample(14, size=10**6, seed=1)
    assert boards.shape == (10**6, 14)
    assert np.array_equal(any_client.sample(14, size=10, seed=1), boards[:10])
    assert not np.array_equal(any_client.sample(14, size=10, seed=2), boards[:10])
    # Every board comes about 2.7 times. The bounds are six standard deviations of chi-squared.
    every = np.unique(any_client.solutions(14).view("V14"))
    drawn, times = np.unique(boards.view("V14"), return_counts=True)
    assert np.isin(drawn, every).all()
    chi_squared = (times**2).sum() * len(every) / len(boards) - len(boards)
    assert abs(chi_squared - len(every)) < 6 * (2 * len(every)) ** 0.5
    assert sorted(any_client.sample(8, size=92, distinct=True).tolist()) == solutions(8)
    assert any_client.sample(3, size=5).shape == (0, 3)
    assert any_client.sample(8, size=0).shape == (0, 8)


def test_an_impossible_position_is_explained(client):
    conflict = client.explain(8, queens=[(0, 0), (1, 4), (5, 5)])
    assert (conflict.queens, conflict.minimal) == ([(0, 0), (5, 5)], True)
    assert "attack each other" in conflict.reason
    assert client.explain(8, blocked=[(2, column) for column in range(8)]).rows == [2]
    assert client.explain(8) is None
    with pytest.raises(nqueens.UndecidedError, match="time_budget"):
        client.find(1_000_000, time_budget=1e-6)


def test_find_heat_map_and_estimate(any_client):
    board = any_client.find(1000)
    rows = np.arange(1000)
    assert [len(set(lines)) for lines in (board, board + rows, board - rows)] == [1000] * 3
    assert any_client.find(3) is None
    boards = np.array(solutions(8, **POSED))
    expected = [np.bincount(boards[:, row], minlength=8).tolist() for row in range(8)]
    assert any_client.heat_map(8, **POSED).tolist() == expected
    assert any_client.estimate(12, sample_size=10**6).count == nqueens.Interval(14200, 14200, 14200)
    assert any_client.estimate(20, time_budget=0.1).cpu_seconds.value > 0


def test_jobs(any_client, capsys):
    assert any_client.start_job(12).wait(progress=True) == 14200
    assert "100%" in capsys.readouterr().err
    job = any_client.job(any_client.start_job(LONG_N).id)
    wait_until(lambda: job.status().state == "running")
    job.cancel()
    with pytest.raises(nqueens.CancelledError):
        job.wait()
    job.resume()
    assert job.status().state in ("queued", "running")


def test_errors_have_a_type_and_the_servers_reason(client):
    for call, kind, reason in [
        (lambda: client.count(99), nqueens.InvalidArgumentError, "INVALID_FIELD"),
        (lambda: client.solutions(8, queens=[(8, 0)]), ValueError, "INVALID_FIELD"),
        (lambda: client.count(30), nqueens.TooLongError, "TOO_LONG"),
        (lambda: client.job("0" * 16).status(), nqueens.NotFoundError, "JOB_NOT_FOUND"),
    ]:
        with pytest.raises(kind) as caught:
            call()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (copy.reason, str(copy)) == (reason, caught.value.message)


def test_squares_may_be_written_in_many_ways(client):
    expected = solutions(8, [(4, 1), (3, 3)])
    pairs = [(4, 1), (3, 3)]
    for queens in [set(pairs), iter(pairs), np.array(pairs), [[4.0, 1], "d5"], "B4, d5", "b4 d5"]:
        assert client.solutions(np.int64(8), queens=queens).tolist() == expected
    as_text = client.solutions(8, excluded_diagonals="sum=4 difference=-2")
    assert as_text.tolist() == solutions(8, excluded_diagonals=[("sum", 4), ("difference", -2)])
    assert client.find(30, queens="ab30")[0] == 27


@pytest.mark.parametrize(
    ("posed", "words"),
    [
        ({"n": 8.5}, "whole number"),
        ({"n": True}, "whole number"),
        ({"n": 2**40}, "out of range"),
        ({"n": 8, "queens": (4, 1)}, r"\(row, column\) pairs.* has 4"),
        ({"n": 8, "queens": np.nonzero(np.eye(2))}, "argwhere"),
        ({"n": 8, "board": "1Q2/4/4/4"}, "the board is 4"),
        ({"board": "..\n..\nQueen at a1"}, "may state a constraint"),
        ({}, "n must be"),
        ({"n": 8, "queens": {4: 1}}, "must be a list"),
        ({"n": 8, "blocked": "k1"}, "k1 is off the 8"),
        ({"n": 8, "excluded_diagonals": [4]}, "'sum'"),
    ],
)
def test_what_cannot_be_read_is_refused(client, posed, words):
    with pytest.raises(nqueens.InvalidArgumentError, match=words):
        client.count(**posed)


def test_options_may_be_numpys_and_a_wrong_one_is_an_error_of_the_package(client):
    for budget in [np.int64(20), np.float32(20), float("inf")]:
        assert len(client.find(8, time_budget=budget)) == 8
    assert client.count(8, unique=np.True_) == 12
    for call in [
        lambda: client.count(8, unique="false"),
        lambda: client.solutions(8, unique="no"),
        lambda: client.sample(8, distinct="false"),
        lambda: client.find(8, time_budget=float("nan")),
        lambda: client.estimate(8, time_budget="2s"),
        lambda: nqueens.Client("127.0.0.1:0", ca="absent.pem"),
    ]:
        with pytest.raises(nqueens.InvalidArgumentError):
            call()
