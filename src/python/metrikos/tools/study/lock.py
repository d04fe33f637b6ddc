"""Keeps two copies of a study out of one folder. Some parallel file systems have no flock, so it uses none."""

import os
import re
import socket
from pathlib import Path

from metrikos.tools import UsageError


def _start_of(pid: int) -> str | None:
    """When a living process started, which tells it from a later one with the same id."""
    try:
        state, *fields = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state == "Z" else fields[18]  # starttime, field 22 in proc(5)


class Lock:
    """Each holder makes a file named for its process, and then looks for those of others. Of two that come
    together, at least one sees the other and gives way."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[int, Path] = {}

    def hold(self, pid: int) -> None:
        self.files[pid] = self.folder / f".lock-{socket.gethostname()}-{pid}-{_start_of(pid) or 0}"
        self.files[pid].touch()

    def release(self, pid: int) -> None:
        if file := self.files.pop(pid, None):
            file.unlink(missing_ok=True)

    def __enter__(self) -> "Lock":
        self.folder.mkdir(parents=True, exist_ok=True)
        self.hold(os.getpid())
        try:
            for file in set(self.folder.glob(".lock-*")) - set(self.files.values()):
                self._remove_if_stale(file)
        except BaseException:
            self.release(os.getpid())
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.release(os.getpid())

    def _remove_if_stale(self, file: Path) -> None:
        if not (holder := re.fullmatch(r"\.lock-(.*)-(\d+)-(\d+)", file.name)):
            return
        host, pid, start = holder.groups()
        busy = f"the study in {self.folder} is being run or submitted by another process, {pid} on {host}"
        if host != socket.gethostname():
            raise UsageError(f"{busy}; if that has ended, remove {file}")
        if _start_of(int(pid)) == start:
            raise UsageError(busy)
        file.unlink(missing_ok=True)
