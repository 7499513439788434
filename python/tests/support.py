"""Real servers, a proxy that drops connections, and a naive backtracker."""

import contextlib
import socket
import subprocess
import sys
import threading
import time
import urllib.request

from nqueens._private_server import program

USER = "u" * 32
ADMIN = "a" * 32
# A board whose count outlasts any test, and the flags that let a direct call begin it.
LONG_N = 26
ALLOW_LONG = ["--max-direct-n=32", "--max-call-time=1000000h"]


def solutions(n, queens=(), blocked=(), excluded_diagonals=()):
    """All solutions in order, by naive backtracking."""

    def is_open(row, column):
        lines = {("sum", row + column), ("difference", row - column)}
        is_taken = any(r == row and c != column for r, c in queens)
        return not (is_taken or (row, column) in blocked or lines & set(excluded_diagonals))

    boards = [[]]
    for row in range(n):
        boards = [
            [*board, column]
            for column in range(n)
            if is_open(row, column)
            for board in boards
            if all(abs(column - c) not in (0, row - r) for r, c in enumerate(board))
        ]
    return sorted(boards)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def python(code):
    """Starts another Python that runs `code`."""
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-uc", code], text=True, **pipes)


class Server:
    """A running `nqueens serve`. Once killed, it can be started again on the same port."""

    def __init__(self, *flags):
        self.flags = flags
        self.address = "127.0.0.1:0"
        self.start()

    def start(self):
        command = [program(), "serve", f"--listen={self.address}", "--metrics-listen=127.0.0.1:0"]
        self.process = subprocess.Popen([*command, *self.flags], stdout=subprocess.PIPE, text=True)
        with self.process.stdout as lines:
            self.address = lines.readline().split()[-1]
            self.metrics = lines.readline().split()[-1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def metric(self, name):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.metrics}/metrics") as response:
            lines = response.read().decode().splitlines()
        return sum(float(it.split()[-1]) for it in lines if it.startswith(f"nqueens_{name} "))

    def other_calls(self):
        """The calls in progress, besides the one that lists them."""
        command = [program(), "call", "list", "--json", f"--server={self.address}"]
        calls = subprocess.check_output(command, text=True).splitlines()
        return [call for call in calls if "ListCalls" not in call]


class DroppingProxy:
    """Drops each of its first connections once the server has sent it so many bytes."""

    def __init__(self, address, *limits):
        host, port = address.split(":")
        self.target = (host, int(port))
        self.limits = list(limits)
        self.drops = 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(self.target)
                limit = self.limits.pop(0) if self.limits else float("inf")
                for arguments in [(near, far, float("inf")), (far, near, limit)]:
                    threading.Thread(target=self.copy, args=arguments, daemon=True).start()

    def copy(self, source, sink, limit):
        with source, contextlib.suppress(OSError):
            while limit > 0 and (data := source.recv(min(limit, 1 << 16))):
                sink.sendall(data)
                limit -= len(data)
            self.drops += limit == 0
            sink.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
