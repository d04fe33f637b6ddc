"""Calls the C++ harness's code for slow hosts, soak periods and tables, through src/python/harness.cpp."""

import ctypes
import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any


@functools.cache
def _function(name: str, result: type) -> Any:
    function = ctypes.CDLL(str(Path(__file__).with_name("libharness.so")))[name]
    function.restype = result
    return function


def _encoded(text: str) -> bytes:
    """A C string cannot hold NUL, and UTF-8 cannot hold a lone surrogate."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text).encode()


def slow_ratio() -> float:
    return float(_function("slow_ratio", ctypes.c_double)())


def of_numbers(name: str, numbers: Sequence[float]) -> list[float]:
    """Calls over_the_others or by_period."""
    buffer = (ctypes.c_double * (len(numbers) + 1))(*numbers)
    return list(buffer[: _function(name, ctypes.c_size_t)(buffer, ctypes.c_size_t(len(numbers)))])


def of_text(name: str, text: str) -> str:
    """Calls printable, markdown_text or csv_text."""
    return str(_function(name, ctypes.c_char_p)(_encoded(text)).decode())


def of_rows(name: str, rows: Sequence[Sequence[str]]) -> str:
    """Calls text_table or markdown_table. The first row is the headings."""
    cells = [_encoded(cell) for row in rows for cell in row]
    sizes = ctypes.c_size_t(len(cells)), ctypes.c_size_t(len(rows[0]))
    return str(_function(name, ctypes.c_char_p)((ctypes.c_char_p * len(cells))(*cells), *sizes).decode())
