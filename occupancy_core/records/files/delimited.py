"""One table of delimited text: its separator, its header and the columns asked of it."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from numpy.typing import NDArray
from pyarrow import csv

from occupancy_core.records.files import limits
from occupancy_core.records.files.layout import HeaderScore, Layout, distinct_headers, find_layout
from occupancy_core.records.files.lines import (
    Lines,
    first_text_beyond_ascii,
    join_row,
    one_row_per_line,
    split_row,
    top_rows,
    with_line_feeds,
)
from occupancy_core.results import InputError

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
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

    @property
    def _names(self) -> tuple[str, ...]:
        return (*self.layout.headers, *(f" spare {i}" for i in range(self.layout.spare)))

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
        wanted += self._names[len(self.layout.headers) :]
        lines = Lines(self._data, min(self._line_starts[self.layout.title_rows], len(self._data)))
        if not len(lines.view):
            raise NotATableError(f"{self.name} has a header but no rows.")
        limits.check_count(self.name, len(lines), limits.MAX_ROWS, "rows")
        overfull: list[int] = []
        table = self._parse_regular(lines, wanted)
        if table is None:
            # Bytes that are not UTF-8 can only have come from another file, pasted on the end.
            lines = Lines(with_line_feeds(codecs.decode(lines.view, "utf-8", "replace").encode()))
            lines = one_row_per_line(lines, self.layout.separator, len(self._names))
            lines, table, overfull = self._parse_ragged(lines, wanted)

        rows = np.arange(len(table), dtype=np.int32) + np.int32(self.layout.title_rows + 1)
        is_overfull = np.zeros(len(table), dtype=bool)
        is_overfull[overfull] = True
        for spare in table.columns[len(wanted) - self.layout.spare :]:
            is_overfull |= np.asarray(pc.not_equal(pc.utf8_trim_whitespace(spare), ""))
        if len(empty := self._empty_rows(lines, table)):
            filled = np.ones(len(table), dtype=bool)
            filled[empty] = False
            table, rows, is_overfull = table.filter(filled), rows[filled], is_overfull[filled]
        if not len(table):
            raise NotATableError(f"{self.name} has a header but no rows.")
        columns = {header: table[header] for header in wanted if header in self.headers}
        for header, value in self.constants.items():
            columns[header] = pa.chunked_array([pa.repeat(value, len(table))])
        return Cells(rows, columns, is_overfull)

    def _parse(
        self, lines: Lines, wanted: list[str], on_ragged: Callable | None = None
    ) -> pa.Table:
        return csv.read_csv(
            pa.BufferReader(pa.py_buffer(lines.view)),
            # Ragged rows are reported with their numbers only on a single thread.
            csv.ReadOptions(column_names=self._names, use_threads=not on_ragged, block_size=2**21),
            csv.ParseOptions(
                delimiter=self.layout.separator,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.string()),
            ),
        )

    def _parse_regular(self, lines: Lines, wanted: list[str]) -> pa.Table | None:
        """The table, if every line is one row of the right width."""
        try:
            table = self._parse(lines, wanted)
        except pa.ArrowInvalid:
            return None
        return table if len(table) == len(lines) else None

    def _parse_ragged(self, lines: Lines, wanted: list[str]) -> tuple[Lines, pa.Table, list[int]]:
        """Pad short rows, trim long ones, and list those that had values to spare."""
        separator, width = self.layout.separator, len(self._names)
        ragged: list[int] = []

        def note(row: csv.InvalidRow) -> str:
            ragged.append(row.number - 1)
            return "skip"

        try:
            table = self._parse(lines, wanted, note)
            if len(table) + len(ragged) != len(lines):
                # Quotes that pair up within a line can still open a field that never closes.
                ragged = list(range(len(lines)))
            if not ragged:
                return lines, table, []
            mended, overfull = {}, []
            for line in ragged:
                fields = split_row(lines.text(line), separator)
                if any(field.strip() for field in fields[width:]):
                    overfull.append(line)
                mended[line, line] = join_row((fields + [""] * width)[:width], separator)
            lines = lines.replaced(mended)
            return lines, self._parse(lines, wanted), overfull
        except pa.ArrowInvalid:
            raise InputError(
                f"{self.name} is not a table of rows and columns. Save it as CSV or Excel."
            ) from None

    def _empty_rows(self, lines: Lines, table: pa.Table) -> NDArray[np.intp]:
        candidates = pc.indices_nonzero(_may_be_blank(table.column(0)))
        for column in table.columns[1:]:
            if len(candidates):
                candidates = candidates.filter(_may_be_blank(column.take(candidates)))
        return lines.blank_among(np.asarray(candidates, dtype=np.intp), self.layout.separator)


def _may_be_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Empty, or starting with white space."""
    return pc.less(column, "!")


def _as_utf8(name: str, data: bytes) -> bytes:
    """UTF-8 with line feeds. Judging a sample spares a large file from being decoded."""
    sample = first_text_beyond_ascii(data)
    match = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if match is not None and match.encoding not in ("ascii", "utf_8"):
        data = codecs.decode(data, match.encoding, "replace").encode()
    head = data[:_HEAD_BYTES]
    if (
        match is None
        or head.count(b"\0") > len(head) / 20
        or b"\0" in head[:16]
        or head.startswith(b"%PDF")
    ):
        raise NotATableError(
            f"{name} is not text that can be read. Save it as CSV (UTF-8) or Excel."
        )
    return (
        with_line_feeds(data[:])
        if head.count(b"\r") != head.count(b"\r\n") + head.endswith(b"\r")
        else data
    )
