"""One table of delimited text: its separator, its header and the columns asked of it."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from occupancy_core.records.files.layout import HeaderScore, Layout, distinct_headers, find_layout
from occupancy_core.records.files.lines import (
    first_text_beyond_ascii,
    split_row,
    top_rows,
    with_line_feeds,
)
from occupancy_core.records.files.parser import Parser
from occupancy_core.results import InputError

_ENCODINGS = [
    "ascii",
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "cp1252",
    "cp1251",
    "latin_1",
]
_CONTROL_CODES = bytes([*range(9), *range(14, 26)])
_HEAD_LINES, _HEAD_BYTES = 200, 2**19


class NotATableError(InputError):
    """A file with no table in it, which is no fault when it only accompanies one."""


@dataclass(frozen=True)
class Cells:
    """Text by header. `rows` are numbered as a spreadsheet would; empty rows are left out."""

    rows: NDArray[np.int32]
    columns: dict[str, pa.ChunkedArray]
    overfull: NDArray[np.bool_]


class Table:
    def __init__(self, name: str, data: bytes, known_headers: HeaderScore) -> None:
        self.name, self.size = name, len(data)
        self._data = _as_utf8(name, data)
        start = len(codecs.BOM_UTF8) if self._data[:3] == codecs.BOM_UTF8 else 0
        head = top_rows(self._data[start : start + _HEAD_BYTES], _HEAD_LINES)
        self._head = [line.decode(errors="ignore").rstrip("\r") for line in head]
        self._line_starts = list(accumulate((len(line) + 1 for line in head), initial=start))
        if not any(line.strip(' \t,;|"') for line in self._head):
            raise NotATableError(f"{name} is empty.")
        self.layout = find_layout(name, self._head, known_headers)
        self.constants: dict[str, str] = {}
        self.is_described = False

    def describe(self, names: dict[int, str], title_rows: int, constants: dict[str, str]) -> None:
        """Apply an archive's own account of the columns, and of values that every row shares."""
        headers = distinct_headers([names.get(i, "") for i in range(len(self.layout.headers))])
        self.layout = Layout(self.layout.separator, headers, min(title_rows, len(self._head)))
        self.constants, self.is_described = constants, True

    @property
    def headers(self) -> tuple[str, ...]:
        return (*self.layout.headers, *self.constants)

    @cached_property
    def samples(self) -> dict[str, tuple[str, ...]]:
        """The distinct values near the top of each column."""
        lines = self._head[self.layout.title_rows :]
        rows = [split_row(line, self.layout.separator) for line in lines]
        return {
            header: tuple(
                dict.fromkeys(row[i].strip() for row in rows if i < len(row) and row[i].strip())
            )
            for i, header in enumerate(self.layout.headers)
        } | {header: (value,) for header, value in self.constants.items()}

    def read(self, headers: Sequence[str]) -> Cells:
        wanted = [header for header in dict.fromkeys(headers) if header not in self.constants]
        spare = [f" spare {i}" for i in range(self.layout.spare)]
        parser = Parser(self.layout.separator, [*self.layout.headers, *spare], wanted, spare)
        start = self._line_starts[self.layout.title_rows]
        try:
            rows, table, overfull = parser.parse(self.name, self._data, start)
        except pa.ArrowInvalid:
            raise InputError(f"{self.name} is not a table. Save it as CSV or Excel.") from None
        if not len(rows):
            raise NotATableError(f"{self.name} has a header but no rows.")
        columns = {header: table[header] for header in wanted}
        for header, value in self.constants.items():
            columns[header] = pa.chunked_array([pa.repeat(value, len(table))])
        return Cells(rows + np.int32(self.layout.title_rows + 1), columns, overfull)


def _as_utf8(name: str, data: bytes) -> bytes:
    """UTF-8 with line feeds. Judging a sample spares a large file from being decoded."""
    sample = first_text_beyond_ascii(data)
    match = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if match is not None and match.encoding not in ("ascii", "utf_8"):
        data = codecs.decode(data, match.encoding, "replace").encode()
    head = data[:_HEAD_BYTES]
    is_binary = len(head.translate(None, _CONTROL_CODES)) < 0.97 * len(head)
    if match is None or is_binary or head.startswith(b"%PDF"):
        raise NotATableError(
            f"{name} is not text that can be read. Save it as CSV (UTF-8) or Excel."
        )
    return (
        with_line_feeds(data[:])
        if head.count(b"\r") != head.count(b"\r\n") + head.endswith(b"\r")
        else data
    )
