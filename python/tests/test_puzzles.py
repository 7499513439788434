import numpy as np
import pandas as pd
import polars as pl
import pytest

import nqueens


def test_puzzles_go_from_nothing_to_a_marked_frame(any_client):
    frame = pd.DataFrame(any_client.generate(10, size=2400, seed=1))
    assert list(frame) == ["n", "board", "solution", "difficulty", "key"]
    assert set(any_client.count_many(frame.head(50))["count"]) == {1}
    frame["answer"] = [
        [f"So it is <answer>{right}</answer>", str(right[::-1]), "\n".join(board), None][at % 4]
        for at, (right, board) in enumerate(zip(frame["solution"], frame["board"], strict=True))
    ]
    marked = any_client.check_many(frame)
    assert marked["verdict"].tolist() == ["valid", "invalid", "no_answer", "no_answer"] * 600
    assert "given queen" in marked["reason"][1] and pd.isna(marked["reason"][0])


def test_options_choose_the_puzzles_and_a_shortfall_warns(client):
    puzzles = client.generate(7, 5, clues="blocked", difficulty=(1, 2))
    assert [it["difficulty"] in (1, 2) and "*" in "".join(it["board"]) for it in puzzles] == [
        True
    ] * 5
    with pytest.warns(UserWarning, match="only 1 of the 3"):
        assert len(client.generate(4, size=3)) == 1
    with pytest.raises(nqueens.InvalidArgumentError):
        client.generate(8, clues="rooks")


def test_an_answer_may_be_any_value(client):
    matrix = np.eye(4, dtype=int)[[1, 3, 0, 2]]
    for right in [
        [1, 3, 0, 2],
        np.array([1, 3, 0, 2]),
        matrix,
        [".Q..", "...Q", "Q...", "..Q."],
        b"2 4 1 3",
    ]:
        assert client.check(right, 4, queens=[(0, 1)])
    assert "b4" in client.check([1, 3, 0, 2], board=[".*..", "....", "....", "...."]).reason
    for odd in [None, float("nan"), object(), "\ud800", [10**30] * 4, {"a": {}}]:
        mark = client.check(odd, 4)
        assert not mark and mark.verdict


def test_a_row_that_cannot_be_marked_fails_alone(client):
    replies = ["2 4 1 3", "x" * (20 << 20), "2 4 1 3", "1 2 3 4"]
    frame = pl.DataFrame({"n": [4, 4, -1, 4], "reply": replies})
    with pytest.raises(nqueens.InvalidArgumentError, match="no column is named answer"):
        client.check_many(frame)
    marked = client.check_many(frame, columns={"reply": "answer"})
    assert marked["verdict"].to_list() == ["valid", None, None, "invalid"]
    assert "1 MiB" in marked["reason"][1]
    marks = client.check_many([{"n": 4, "answer": "b4 d3 a2 c1"}, 8])
    assert marks[0] and marks[1].error
