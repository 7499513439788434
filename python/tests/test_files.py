"""NumPy and pandas read what the command line writes."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest

from nqueens._private_server import program


def output(command):
    return io.BytesIO(subprocess.check_output([program(), *command.split()]))


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("solve 3", lambda client: client.solutions(3)),
        ("solve 13", lambda client: client.solutions(13)),
        ("sample 9 --size 1000 --seed 2", lambda client: client.sample(9, 1000, seed=2)),
        ("find 300", lambda client: client.find(300)[np.newaxis]),
    ],
)
def test_npy_and_csv_hold_the_boards(client, command, call):
    assert np.array_equal(np.load(output(f"{command} --format npy")), call(client))
    assert np.array_equal(pd.read_csv(output(f"{command} --format csv")), call(client))
