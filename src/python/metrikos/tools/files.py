"""Reading and writing the files that an option names."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from metrikos.tools import UsageError


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"{file} is not TOML in UTF-8: {error}") from None


def require(condition: object, file: Path, message: str) -> None:
    if not condition:
        raise UsageError(f"{file}: {message}")


def replace_file(file: Path, text: str) -> None:
    """The file is whole or unchanged. A device or a pipe, such as /dev/stdout, is only written to."""
    data = text.encode(errors="backslashreplace")
    try:
        if file.is_symlink() or (file.exists() and not file.is_file()):
            file.write_bytes(data)
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        pending = file.with_name(f".{file.name}.{os.getpid()}.partial")
        try:
            pending.write_bytes(data)
            pending.replace(file)
        finally:
            pending.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}") from None


def write_json(file: Path, document: dict[str, Any]) -> None:
    replace_file(file, json.dumps({"format_version": 1} | document, indent=1, allow_nan=False) + "\n")
