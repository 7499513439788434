"""The Python client against the command line and a bare stream. pipelines.rs runs it."""

import io
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import grpc
import pandas as pd

import nqueens
from nqueens.v1.common_pb2 import ENCODING_PACKED
from nqueens.v1.nqueens_pb2 import StreamSolutionsRequest
from nqueens.v1.nqueens_pb2_grpc import NQueensServiceStub

ROUNDS = int(sys.argv[1])


def figure(name: str, value: str) -> None:
    print(f"  {name:46} {value}")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(name: str, work: Callable[[], object]) -> None:
    figure(name, f"{statistics.median(seconds(work) for _ in range(ROUNDS)):.3f} s")


def compare(name: str, ours: Callable[[], object], unit: str, theirs: Callable[[], object]) -> None:
    rounds = [(seconds(ours), seconds(theirs)) for _ in range(ROUNDS)]
    mine, other = map(statistics.median, zip(*rounds, strict=True))
    figure(name, f"{mine:.3f} s; {mine / other:.2f} times {unit} ({other:.3f} s)")


def problems(count: int) -> pd.DataFrame:
    """Boards of n = 8 to 12 with six to twelve blocked squares, half of them with a queen."""
    rng = random.Random(7)
    rows = []
    for _ in range(count):
        n = rng.randint(8, 12)
        queens = rng.randint(0, 1)
        squares = [divmod(at, n) for at in rng.sample(range(n * n), queens + rng.randint(6, 12))]
        rows.append({"n": n, "queens": squares[:queens], "blocked": squares[queens:]})
    return pd.DataFrame(rows)


def chess(n: int, squares: list[tuple[int, int]]) -> str:
    return " ".join(f"{chr(ord('a') + column)}{n - row}" for row, column in squares)


def added_memory(work: Callable[[], object]) -> str:
    def kibibytes(name: str) -> int:
        return int(Path("/proc/self/status").read_text().split(name)[1].split()[0])

    # Sets the peak to what the process holds now.
    Path("/proc/self/clear_refs").write_text("5")
    before = kibibytes("VmRSS:")
    work()
    return f"{(kibibytes('VmHWM:') - before) / 1024:.0f} MiB"


def frames() -> None:
    def in_python() -> pd.DataFrame:
        with nqueens.Client() as client:
            return client.count_many(frame)

    def in_batch() -> bytes:
        return subprocess.run(
            ["nqueens", "batch", "in.csv"], check=True, capture_output=True
        ).stdout

    frame = problems(100_000)
    as_text = {name: list(map(chess, frame["n"], frame[name])) for name in ["queens", "blocked"]}
    frame.assign(**as_text).to_csv("in.csv", index=False)
    counts = pd.read_csv(io.BytesIO(in_batch()))["count"]
    with nqueens.Client() as client:
        for copies in [1, 4]:
            memory = added_memory(partial(client.count_many, pd.concat([frame] * copies)))
            figure(f"memory beside a frame of {copies}00,000 rows", memory)
    answered = in_python()
    assert answered["cached"].all() and answered["count"].tolist() == counts.tolist()
    compare("100,000 cached problems from a DataFrame", in_python, "nqueens batch", in_batch)


def boards(address: str) -> None:
    def bare() -> None:
        request = StreamSolutionsRequest(n=15, encoding=ENCODING_PACKED)
        assert sum(len(batch.packed) for batch in stub.StreamSolutions(request)) == size

    options = [("grpc.enable_http_proxy", 0)]
    with nqueens.Client(address) as client, grpc.insecure_channel(address, options) as channel:
        stub = NQueensServiceStub(channel)
        size = client.solutions(15).size
        bare()
        compare("solutions(15)", lambda: client.solutions(15), "a bare packed stream", bare)


def puzzles(client: nqueens.Client) -> None:
    def spread() -> list[nqueens.Puzzle]:
        return [puzzle for n in range(10, 21) for puzzle in client.generate(n, 910)]

    def answer(solution: list[int]) -> str:
        """Reasoning with squares and numbers, an attempt, and the board, with no blank line."""
        steps = (
            f"Row {row}: ({row}, {at}) is safe, as {row} + {at} is new.\n"
            for row, at in enumerate(solution)
        )
        reasoning = f"{''.join(steps)}A first try is {solution[::-1]}, but that fails.\n" * 9
        grid = "\n".join(" ".join("_Q"[it == at] for it in range(len(solution))) for at in solution)
        return f"{reasoning}<answer>\n{grid}\n</answer>"[-2048:]

    measure("10,010 puzzles of n = 10 to 20", spread)
    for n in [32, 64]:
        measure(f"1,000 puzzles of n = {n}", partial(client.generate, n, 1000))
    measure(
        "100 of n = 20 with blocked squares", partial(client.generate, 20, 100, clues="blocked")
    )
    frame = pd.DataFrame(spread() * 10)
    frame["answer"] = frame["solution"].map(answer)
    for rows in [len(frame) // 4, len(frame)]:
        figure(
            f"memory beside {rows:,} answers",
            added_memory(partial(client.check_many, frame[:rows])),
        )
    assert (client.check_many(frame)["verdict"] == "valid").all()
    measure("100,100 answers of 2 KiB", partial(client.check_many, frame))
    frame["answer"] = frame["answer"].str.replace("</?answer>", "", regex=True)
    assert (client.check_many(frame)["verdict"] == "valid").all()
    measure("the same without tags", partial(client.check_many, frame))


with nqueens.Client() as private:
    puzzles(private)
frames()
command = ["nqueens", "serve", "--listen=127.0.0.1:0", "--stop-with-stdin"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
    assert server.stdout
    boards(server.stdout.readline().split()[-1])
