"""One table of delimited text: its separator, its header and the columns asked of it."""

import codecs
from collections import Counter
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
from occupancy_core.records.files.lines import (
    Lines,
    first_text_beyond_ascii,
    with_line_feeds,
    join_row,
    one_row_per_line,
    split_row,
)
from occupancy_core.results import InputError

_SEPARATORS = ",\t;|"
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
_HEAD_LINES, _HEAD_BYTES, _TITLE_LINES = 200, 2**19, 40

HeaderScore = Callable[[Sequence[str]], int]


class NotATableError(InputError):
    """A file with no table in it, which is no fault when it only accompanies one."""


@dataclass(frozen=True)
class Layout:
    """`title_rows` counts the lines above the data, the header included."""

    separator: str
    headers: tuple[str, ...]
    title_rows: int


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
        head = self._data[start : start + _HEAD_BYTES].split(b"\n", _HEAD_LINES)
        self._head = [line.decode(errors="ignore").rstrip("\r") for line in head[:-1] or head]
        self._line_starts = list(accumulate((len(line) + 1 for line in head), initial=start))
        self.layout = _find_layout(name, self._head, known_headers)
        self.constants: dict[str, str] = {}
        self.is_described = False

    def describe(self, names: dict[int, str], title_rows: int, constants: dict[str, str]) -> None:
        """Apply an archive's own account of the columns, and of values that every row shares."""
        headers = _distinct_headers([names.get(i, "") for i in range(len(self.layout.headers))])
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
        lines = Lines(self._data, min(self._line_starts[self.layout.title_rows], len(self._data)))
        if not len(lines.view):
            raise NotATableError(f"{self.name} has a header but no rows.")
        limits.check_count(self.name, len(lines), limits.MAX_ROWS, "rows")
        table, overfull = self._parse_regular(lines, wanted), []
        if table is None:
            # Bytes that are not UTF-8 can only have come from another file, pasted on the end.
            lines = Lines(with_line_feeds(codecs.decode(lines.view, "utf-8", "replace").encode()))
            lines = one_row_per_line(lines, self.layout.separator, len(self.layout.headers))
            lines, table, overfull = self._parse_ragged(lines, wanted)

        rows = np.arange(len(table), dtype=np.int32) + np.int32(self.layout.title_rows + 1)
        is_overfull = np.zeros(len(table), dtype=bool)
        is_overfull[overfull] = True
        if empty := self._empty_rows(lines, table):
            filled = np.ones(len(table), dtype=bool)
            filled[empty] = False
            table, rows, is_overfull = table.filter(filled), rows[filled], is_overfull[filled]
        if not len(table):
            raise NotATableError(f"{self.name} has a header but no rows.")
        columns = {header: table[header] for header in wanted}
        for header, value in self.constants.items():
            columns[header] = pa.chunked_array([pa.repeat(value, len(table))])
        return Cells(rows, columns, is_overfull)

    def _parse(
        self, lines: Lines, wanted: list[str], on_ragged: Callable | None = None
    ) -> pa.Table:
        return csv.read_csv(
            pa.BufferReader(pa.py_buffer(lines.view)),
            # Ragged rows are reported with their numbers only on a single thread.
            csv.ReadOptions(
                column_names=self.layout.headers, use_threads=not on_ragged, block_size=2**21
            ),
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
        separator, width = self.layout.separator, len(self.layout.headers)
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

    def _empty_rows(self, lines: Lines, table: pa.Table) -> list[int]:
        candidates = pc.indices_nonzero(_may_be_blank(table.column(0)))
        for column in table.columns[1:]:
            if len(candidates):
                candidates = candidates.filter(_may_be_blank(column.take(candidates)))
        filler = f'{self.layout.separator} \t"\xa0\x1a'
        return [line for line in candidates.to_pylist() if not lines.text(line).strip(filler)]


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
    if match is None or b"\0" in head or head.startswith(b"%PDF"):
        raise NotATableError(
            f"{name} is not text that can be read. Save it as CSV (UTF-8) or Excel."
        )
    return (
        with_line_feeds(data[:])
        if head.count(b"\r") != head.count(b"\r\n") + head.endswith(b"\r")
        else data
    )


def _find_layout(name: str, head: list[str], known_headers: HeaderScore) -> Layout:
    """The separator and header row that name most known columns, or else the most regular."""
    if not any(line.strip(' \t,;|"') for line in head):
        raise NotATableError(f"{name} is empty.")
    candidates = []
    for separator in _SEPARATORS:
        rows = [split_row(line, separator) for line in head[: 2 * _TITLE_LINES]]
        scores = [known_headers(row[: limits.MAX_COLUMNS]) for row in rows[:_TITLE_LINES]]
        known = max(scores) if max(scores) > 1 else 0
        header = scores.index(known) if known else _first_full_row(rows)
        widths = Counter(len(row) for row in rows[header:] if any(row))
        width = len(rows[header])
        regularity = widths[width] / max(widths.total(), 1) if width > 1 else 0.5
        candidates.append(((known, regularity, width), separator, header, rows[header]))
    _, separator, header, names = max(candidates, key=lambda candidate: candidate[0])
    limits.check_count(name, len(names), limits.MAX_COLUMNS, "columns")
    return Layout(separator, _distinct_headers(names), header + 1)


def _first_full_row(rows: list[list[str]]) -> int:
    """Titles fill few cells. A header fills about as many as the data, though rarely with numbers."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(count for count in reversed(filled) if count).most_common(1)
    if not usual:
        return 0
    rows_and_counts = enumerate(zip(rows, filled, strict=True))
    return next(
        i
        for i, (row, count) in rows_and_counts
        if count >= usual[0][0] or (count > 1 and count + (not row[0].strip()) >= usual[0][0])
    )


def _distinct_headers(names: Sequence[str]) -> tuple[str, ...]:
    headers: dict[str, None] = {}
    for position, name in enumerate(names, start=1):
        header = " ".join(name.replace("\ufeff", "").split()) or f"(column {position})"
        headers[f"{header} (column {position})" if header in headers else header] = None
    return tuple(headers)
