"""The token that a server without --tokens leaves for its owner: see src/cli/owner_token.rs."""

import contextlib
import os
import socket
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path


def owner_token(ip: str, port: str) -> str:
    """That of the server at exactly this address. Empty unless this user runs one there."""
    folder = f"admin-tokens-{quote(socket.gethostname(), safe='')}"
    chosen = Path(os.environ.get("XDG_DATA_HOME", ""))
    data = chosen if chosen.is_absolute() else user_data_path()
    with contextlib.suppress(OSError):
        return (data / "nqueens" / folder / f"{quote(ip)}-{port}").read_text().strip()
    return ""
