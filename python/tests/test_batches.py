"""Many problems at once, as mappings and as tables."""

import hashlib
import itertools
import json
import random
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import python, solutions

import nqueens
from nqueens._private_server import program


def random_problems(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        n = rng.randrange(4, 8)
        yield {"n": n, "blocked": [(rng.randrange(n), rng.randrange(n)) for _ in range(4)]}


def test_results_keep_their_order_and_a_bad_row_fails_alone(client, capsys):
    problems = list(random_problems(5500, 1))
    expected = [len(solutions(**problem)) for problem in problems]
    bad = [{"n": 99}, {}, 8, {"n": 8, "hints": [(0, 0)]}, {"n": 8, "unique": "maybe"}]
    for at, problem in zip([0, 999, 1000, 4321, 5499], bad, strict=True):
        problems[at] = problem
        expected[at] = None
    results = client.count_many(problems, progress=True)
    assert [result.count for result in results] == expected
    assert [bool(result.error) for result in results] == [count is None for count in expected]
    assert "keep=['hints']" in str(results[4321].error)
    assert "5500/5500" in capsys.readouterr().err
    assert all(result.cached or result.error for result in client.count_many(problems))
    assert client.count_many([]) == []
    assert client.count_many([{}])[0].error.reason == "INVALID_FIELD"


def test_an_endless_batch_is_read_only_a_little_ahead(client):
    numbers = itertools.count()
    results = client.iter_counts({"n": 4, "id": number} for number in numbers)
    assert [result.count for result in itertools.islice(results, 2500)] == [2] * 2500
    assert next(numbers) <= 2500 + 4000


def test_a_frame_comes_back_with_three_more_columns(any_client):
    frame = pd.DataFrame(
        [
            {"id": "plain", "n": 8},
            {"id": "pairs", "n": 8, "queens": [(4, 1), (3, 3)]},
            {"id": "chess", "n": 8, "queens": "b4 d5", "blocked": pd.NA},
            {"id": "arrays", "n": 8, "blocked": np.array([[0, 0]])},
            {"id": "classes", "n": 8, "unique": True},
            {"id": "no size"},
        ],
        index=[5, 5, 3, 2, 1, 0],
    )
    before = frame.copy()
    answered = any_client.count_many(frame)
    assert frame.equals(before)
    assert answered.drop(columns=["count", "cached", "error"]).equals(frame)
    assert answered["count"].tolist() == [92, 2, 2, 88, 12, None]
    assert [bool(error) for error in answered["error"]] == [False] * 5 + [True]
    again = any_client.count_many(answered)
    assert list(again) == list(answered)
    assert again["cached"].tolist() == [True] * 5 + [False]
    own = any_client.count_many(pd.DataFrame({"n": [4], "count": ["mine"]}).convert_dtypes())
    assert (own["input_count"][0], own["count"][0]) == ("mine", 2)
    assert any_client.count_many(frame.iloc[:0]).empty


def as_lists(table):
    if isinstance(table, pa.Table | pa.RecordBatch):
        return table.to_pydict()
    return table.to_dict(as_series=False) if isinstance(table, pl.DataFrame) else table


@pytest.mark.parametrize("kind", [pl.DataFrame, pa.table, pa.record_batch, dict])
def test_any_table_comes_back_as_the_same_kind(client, kind):
    given = {"n": [8, 8, None], "queens": [[], [[4, 1], [3, 3]], None], "count": ["a", "b", "c"]}
    table = kind(given)
    answered = client.count_many(table)
    columns = as_lists(answered)
    assert type(answered) is type(table) and as_lists(table) == given
    assert list(columns) == ["n", "queens", "input_count", "count", "cached", "error"]
    assert (columns["count"], columns["input_count"]) == ([92, 2, None], given["count"])
    assert [bool(error) for error in columns["error"]] == [False, False, True]
    assert as_lists(client.count_many(answered)) == columns | {"cached": [True, True, False]}
    assert [result.count for result in client.iter_counts(table)] == [92, 2, None]
    assert as_lists(client.count_many(kind({"n": []})))["count"] == []


def test_what_only_looks_like_a_table_is_refused(client):
    for problems, words in [
        ({"n": 8}, "a cell for each row"),
        (pd.DataFrame({"n": [8, 9]}).to_dict(), "a cell for each row"),
        ({"n": [8, 9], "queens": ["a1"]}, "different lengths"),
        ({}, "n"),
        (pl.LazyFrame({"n": [8]}), "collect"),
        (8, "must be a table"),
    ]:
        with pytest.raises(nqueens.InvalidArgumentError, match=words):
            client.count_many(problems)
    assert [it.count for it in client.iter_counts(pd.DataFrame({"n": [8]}))] == [92]


def test_a_column_that_would_be_dropped_is_refused(client):
    for columns, words in [
        (["n", "obstacles"], "columns={'obstacles': 'blocked'}"),
        (["n", "mine"], "could be squares"),
        (["n", "n"], "mean the same"),
        (["size", "id"], "columns={'size': 'n'}"),
    ]:
        with pytest.raises(nqueens.InvalidArgumentError, match=words):
            client.count_many(pd.DataFrame([[8, "b4"]], columns=columns))
    for row in [{"row": 3, "col": 3}, {"Unique": 12}, {"puzzle": np.eye(8, dtype=int)}]:
        with pytest.raises(nqueens.InvalidArgumentError, match="keep="):
            client.count_many([{"n": 8, **row}])


def test_columns_and_keep_settle_a_column(client):
    frame = pd.DataFrame({"Board Size": [8], "obstacles": ["b4"], "time": [pd.Timestamp(0)]})
    size = {"Board Size": "n"}
    assert client.count_many(frame, columns={**size, "obstacles": "blocked"})["count"][0] == 84
    assert client.count_many(frame, columns=size, keep=["obstacles"])["count"][0] == 92
    rows = frame.to_dict("records")
    assert next(client.iter_counts(rows, columns=size, keep=["obstacles"])).count == 92


def test_a_position_is_read_in_any_form(client):
    rows = [".Q...", *["....."] * 4]
    matrix = np.array([[square == "Q" for square in row] for row in rows])
    boards = ["1Q3/5/5/5/5", "\n".join(rows), rows, matrix, matrix * 1.0, [*map(list, rows)]]
    assert [client.count(board=board) for board in boards] == [2] * len(boards)
    assert client.count_many(pd.DataFrame({"FEN": boards}))["count"].tolist() == [2] * len(boards)
    assert client.solutions(board=rows, blocked=[(1, 3)]).tolist() == [[1, 4, 2, 0, 3]]
    assert client.count(board=[1, 3, 0, 2]) == client.count(board="♛") == 1


def sealed(lines):
    """An export, as docs/cache.md describes it."""
    salt = bytes(8)
    for line in lines:
        content = json.dumps(line, separators=(",", ":"))[:-1].encode()
        fields = b"".join(len(field).to_bytes(8, "little") + field for field in (salt, content))
        salt = hashlib.sha256(fields).digest()[:8]
        yield content + f',"checksum":"{salt.hex()}"}}\n'.encode()


def test_counts_past_64_bits_are_exact_even_beside_an_error(client):
    made_up = 2**68 + 8
    provenance = {
        **dict.fromkeys(["method", "kernel", "program_version"], "none"),
        **dict.fromkeys(["computed_at_unix_ms", "cpu_microseconds", "confirmations"], 0),
        "double_checked": False,
        "spot_checks": 0,
        "disagreements": 0,
        "imported": False,
    }
    result = {"line": "result", "kind": "count", "n": 30, "matrix": ["." * 30] * 30}
    lines = [
        {"format": "nqueens-cache", "version": 1},
        {**result, "count": str(made_up), "provenance": provenance},
        {"line": "end", "results": 1},
    ]
    with open("export", "wb") as file:
        file.writelines(sealed(lines))
    subprocess.run([program(), "cache", "import", "export"], check=True)
    assert client.count(30) == made_up
    assert client.count_many(pd.DataFrame({"n": [30, -1]}))["count"].tolist() == [made_up, None]
    for kind in [pl.DataFrame, pa.table]:
        assert as_lists(client.count_many(kind({"n": [30, -1]})))["count"] == [made_up, None]


def test_groups_shrink_to_fit_the_largest_message(serve):
    problems = [{"n": 6, "blocked": [(0, 1)] * 100}] * 300
    problems[150] = {"n": 6, "blocked": [(0, 1)] * 20_000}
    with nqueens.Client(serve("--max-message-size=64KiB").address) as client:
        results = client.count_many(problems)
    assert results.pop(150).error.reason == "MESSAGE_TOO_LARGE"
    assert {result.count for result in results} == {3}


def test_pandas_is_optional():
    code = """
import sys; sys.modules["pandas"] = None
import nqueens
print(nqueens.Client().count_many([{"n": 8}])[0].count)
"""
    assert python(code).communicate()[0] == "92\n"


def test_what_is_skipped_is_reported(client):
    board = "Easy\n.Q..\n....\n....\n...."
    with pytest.warns(nqueens.SkippedWarning, match="line 1: 'Easy'") as warned:
        assert client.count(board=board) == 1
    assert warned[0].filename == __file__
    with pytest.warns(nqueens.SkippedWarning) as warned:
        titled, plain = client.count_many([{"board": board, "score": 17}, {"n": 4}])
    assert "'score'" in str(warned[0].message)
    assert (titled.skipped, plain.skipped) == (nqueens.Skipped(1, 1, "Easy"), None)
