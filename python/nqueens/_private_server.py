"""The bundled server, started for one client.

It listens on loopback and takes one random token. It stops when its standard input ends, which the
system sees to however this process ends.
"""

import contextlib
import logging
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import IO

from nqueens._errors import UnavailableError

# These are meant for a server that others call.
_NOT_INHERITED = ("NQUEENS_TLS_", "NQUEENS_NATS", "NQUEENS_METRICS_", "NQUEENS_ALLOW_")
# A message of that size holds the most constraints that a problem may have.
_DEFAULTS = {"NQUEENS_LOG": "warn", "NQUEENS_MAX_MESSAGE_SIZE": "64MiB"}
_SECONDS_TO_STOP = 30

_pipes: weakref.WeakSet[IO[str]] = weakref.WeakSet()


def _close_pipes() -> None:
    for pipe in _pipes:
        pipe.close()


# A forked child would otherwise keep the server alive.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_pipes)


def program() -> str:
    """The binary of this wheel, or in a checkout the one on the PATH."""
    with contextlib.suppress(metadata.PackageNotFoundError):
        for file in metadata.files("nqueens") or ():
            if file.name in ("nqueens", "nqueens.exe"):
                # `pip install --target` records a path that is two folders too high.
                inside = Path(__file__).parents[1].joinpath(*file.parts[-2:])
                for path in (inside, Path(str(file.locate()))):
                    if path.is_file():
                        return os.path.abspath(path)
    if found := shutil.which("nqueens"):
        return found
    raise UnavailableError(
        "the nqueens program is neither installed nor on the PATH", "UNAVAILABLE"
    )


@dataclass(frozen=True, slots=True)
class SharedServer:
    """The private server of another process."""

    process_id: int

    @property
    def shared(self) -> "SharedServer":
        return self

    def check_running(self) -> None:
        # On Windows, os.kill would interrupt it.
        if os.name != "posix":
            return
        try:
            os.kill(self.process_id, 0)
        except OSError:
            message = "the private server has ended; keep the client that started it open"
            raise UnavailableError(message, "UNAVAILABLE") from None


class PrivateServer:
    """A server that this process has started. `stop` ends it, and so does its collection."""

    def __init__(self, flags: Mapping[str, object]) -> None:
        self.token = secrets.token_hex(32)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        # Only this user can open the folder, and the server has read the file once it listens.
        with tempfile.TemporaryDirectory() as folder:
            tokens = Path(folder, "tokens")
            tokens.write_text(f"admin {self.token} python\n")
            flags = {**flags, "listen": "127.0.0.1:0", "tokens": tokens, "drain-time": "1ms"}
            arguments = [f"--{name}={value}" for name, value in flags.items()]
            self._process = process = _start(arguments, {**_DEFAULTS, **inherited})
            assert process.stdin and process.stdout and process.stderr
            _pipes.add(process.stdin)
            self._owner = os.getpid()
            self.shared = SharedServer(process.pid)
            self.stop = weakref.finalize(self, _stop, process, process.stdin, self._owner)
            with process.stdout:
                first_line = process.stdout.readline()
        if not first_line:
            with process.stderr:
                cause = process.stderr.read().strip().removeprefix("error: ")
            self.stop()
            raise UnavailableError(f"the private server did not start: {cause}", "UNAVAILABLE")
        self.address = first_line.split()[-1]
        self._last_lines: deque[str] = deque(maxlen=3)
        threading.Thread(target=_log, args=(process.stderr, self._last_lines), daemon=True).start()

    def check_running(self) -> None:
        """Raises if the server has ended, since its port may then be anyone's."""
        if os.getpid() != self._owner:
            self.shared.check_running()
        elif self._process.poll() is not None:
            message = "\n".join(["the private server has ended", *self._last_lines])
            raise UnavailableError(message, "UNAVAILABLE")


def _start(arguments: list[str], environment: Mapping[str, str]) -> subprocess.Popen[str]:
    try:
        return subprocess.Popen(
            [program(), "serve", "--stop-with-stdin", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=environment,
            # Ctrl-C must cancel a call and leave the server for the next.
            start_new_session=True,
            # On Windows, a hidden console of its own does that.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        advice = "; make it executable with chmod +x" if isinstance(error, PermissionError) else ""
        message = f"the private server did not start: {program()}: {error.strerror}{advice}"
        raise UnavailableError(message, "UNAVAILABLE") from None


def _log(stderr: IO[str], last_lines: deque[str]) -> None:
    """Passes the server's log on to Python's, and keeps the last lines for an error."""
    with stderr:
        for line in stderr:
            last_lines.append(line.rstrip())
            logging.getLogger("nqueens").warning("%s", line.rstrip())


def _stop(process: subprocess.Popen[str], stdin: IO[str], owner: int) -> None:
    if os.getpid() != owner:
        return
    stdin.close()
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
