"""The token that a server without --tokens leaves for its owner. See docs/serving.md."""

import contextlib
import os
import socket
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path


def owner_token(ip: str, port: str) -> str:
    """The token of the server at exactly this address. Empty unless this user runs one there."""
    chosen = Path(os.environ.get("XDG_DATA_HOME", ""))
    data = (chosen if chosen.is_absolute() else user_data_path()) / "nqueens"
    on_shared_disk = data / f"admin-tokens-{quote(socket.gethostname(), safe='')}"
    on_local_disk = data / "admin-tokens"
    folders = [on_local_disk, on_shared_disk] if _is_local(on_local_disk) else [on_shared_disk]
    for folder in folders:
        with contextlib.suppress(OSError):
            return (folder / f"{quote(ip)}-{port}").read_text().strip()
    return ""


def _is_local(folder: Path) -> bool:
    """False if the folder is mounted from another machine, whose servers the tokens are for."""
    with contextlib.suppress(OSError):
        return os.name != "posix" or (folder / ".device").read_text() == str(folder.stat().st_dev)
    return False
