"""The token that a server without --tokens leaves for its owner: see src/cli/owner_token.rs."""

import contextlib
import socket
from urllib.parse import quote

from platformdirs import user_data_path


def owner_token(ip: str, port: str) -> str:
    """That of the server at exactly this address. Empty unless this user runs one there."""
    folder = f"admin-tokens-{quote(socket.gethostname(), safe='')}"
    with contextlib.suppress(OSError):
        path = user_data_path("nqueens", appauthor=False) / folder / f"{quote(ip)}-{port}"
        return path.read_text().strip()
    return ""
