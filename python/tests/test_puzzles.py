"""Generating puzzles, and marking answers."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nqueens
from nqueens._frames import columns_of
from nqueens._private_server import program
from nqueens._values import unwrapped


def test_puzzles_go_from_nothing_to_a_marked_frame(any_client):
    frame = pd.DataFrame(any_client.generate(10, size=2400, seed=1))
    assert list(frame) == ["n", "board", "solution", "difficulty", "key", "solution_key"]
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
    assert len(puzzles) == 5
    assert all(it["difficulty"] in (1, 2) and "*" in "".join(it["board"]) for it in puzzles)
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
    for odd in [None, float("nan"), "\ud800", [10**30] * 4, {"a": {}}]:
        mark = client.check(odd, 4)
        assert not mark and mark.verdict
    for unreadable in [object(), [1, 3, 0, object()], print, 1j]:
        with pytest.raises(nqueens.InvalidArgumentError, match="an answer must be"):
            client.check(unreadable, 4)
    (mark,) = client.check_many([{"n": 4, "answer": object()}])
    assert mark.verdict is None and "object" in mark.error.message


class Tensor:
    """As in torch and JAX, its items are tensors too, which refuse to iterate."""

    def __init__(self, values):
        self._array = np.array(values)

    def __iter__(self):
        return map(Tensor, self._array)

    def tolist(self):
        return self._array.tolist()


def test_tensors_are_read_as_lists(client):
    right = Tensor([1, 3, 0, 2])
    for answer in [right, list(right), Tensor(np.eye(4)[[1, 3, 0, 2]]), pa.array([1, 3, 0, 2])]:
        assert client.check(answer, Tensor(4), queens=list(Tensor([[0, 1]])))
    assert client.count(board=right) == client.count(4, queens=Tensor([[0, 1]])) == 1


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch, dict])
def test_a_mark_has_the_same_fields_everywhere(client, kind):
    rows = {"n": [4] * 3, "queens": ["b4"] * 3, "answer": ["2 4 1 1", "(1, 3)(2, 0)(3, 2)", "No."]}
    lines = (dict(zip(rows, row, strict=True)) for row in zip(*rows.values(), strict=True))
    text = "\n".join(map(json.dumps, lines))
    ran = subprocess.run(
        [program(), "check", "--answers"], input=text, capture_output=True, text=True, check=True
    )
    expected = [json.loads(line) for line in ran.stdout.splitlines()]
    assert list(expected[0].values())[3:] == [
        "invalid",
        "the queens on a2 (row 3, column 1) and a1 (row 4, column 1) attack each other",
        "attack",
        [[2, 0], [3, 0]],
        [[0, 1], [1, 3], [2, 0], [3, 0]],
        4,
        1,
    ]
    marked = client.check_many(client.check_many(kind(rows)))
    assert type(marked) is type(kind(rows))
    columns = {name: unwrapped(cells) for name, cells in columns_of(marked)}
    assert json.loads(json.dumps(columns)) == {
        name: [it[name] for it in expected] for name in expected[0]
    }


def test_a_range_of_sizes_is_shared_out(client):
    assert [it["n"] for it in client.generate(range(6, 9))] == [6, 7, 8]
    assert client.generate((8, 9), 5) == client.generate(8, 3) + client.generate(9, 2)


def test_the_reward_function_of_the_manual(client):
    manual = (Path(__file__).parents[2] / "docs/puzzles.md").read_text(encoding="utf-8")
    (code,) = (
        it for it in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "def reward" in it
    )
    names = {}
    exec(code, names)  # noqa: S102
    with names["client"]:
        (puzzle,) = client.generate(8)
        right = puzzle["solution"]
        new = [(row, at) for row, at in enumerate(right) if "Q" not in puzzle["board"][row]]
        texts = [
            f"<answer>{right}</answer>",
            f"<answer>{new[1:]}</answer>",
            f"<think>{right}</think>No.",
        ]
        columns = {name: [value] * 3 for name, value in puzzle.items()}
        chats = [[{"role": "assistant", "content": text}] for text in texts]
        for completions in (texts, chats):
            rewards = names["reward"](
                prompts=["Go"] * 3, completions=completions, completion_ids=[[]] * 3, **columns
            )
            assert rewards[0] == 1 and 0 < rewards[1] < 0.5 and rewards[2] == 0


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
