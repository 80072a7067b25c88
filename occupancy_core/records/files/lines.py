"""Making delimited text regular: one row on each line, and quotes that pair up."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

_BLOCK = 2**24


def split_row(text: str, separator: str) -> list[str]:
    """Fields as a person would read them: a quote is special only around a whole field."""
    if '"' not in text:
        return text.split(separator)
    field = rf' *+"((?:[^"]|"")*+)" *(?:\{separator}|\Z)|([^\{separator}]*)(?:\{separator}|\Z)'
    fields = []
    for match in re.finditer(field, text):
        fields.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        if match.end() == len(text) and not match[0].endswith(separator):
            break
    return fields


def join_row(fields: list[str], separator: str) -> str:
    cells = (" ".join(field.splitlines()).replace('"', '""') for field in fields)
    return separator.join(f'"{cell}"' for cell in cells)


class Lines:
    """UTF-8 text that ends with a line feed, addressed by line."""

    def __init__(self, data: bytes, start: int = 0) -> None:
        self.data, self.start = data, start

    @property
    def view(self) -> memoryview:
        return memoryview(self.data)[self.start :]

    @cached_property
    def _bounds(self) -> NDArray[np.intp]:
        codes = np.frombuffer(self.data, np.uint8)
        blocks = range(self.start, len(codes), _BLOCK)
        ends = [np.flatnonzero(codes[at : at + _BLOCK] == ord("\n")) + at + 1 for at in blocks]
        return np.concatenate([[self.start], *ends])

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def text(self, first: int, last: int | None = None) -> str:
        span = self.data[self._bounds[first] : self._bounds[(last or first) + 1]]
        return span.decode().removesuffix("\n").rstrip("\r")

    def replaced(self, changes: Mapping[tuple[int, int], str]) -> "Lines":
        """With each run of lines, given by its first and last, replaced by one line."""
        if not changes:
            return self
        data, pieces, position = memoryview(self.data), [], self.start
        for (first, last), text in sorted(changes.items()):
            pieces += [data[position : self._bounds[first]], f"{text}\n".encode()]
            position = self._bounds[last + 1]
        return Lines(b"".join([*pieces, data[position:]]))

    def with_unpaired_quotes(self) -> list[int]:
        codes, odd = np.frombuffer(self.data, np.uint8), []
        for first in range(0, len(self), 50_000):
            bounds = self._bounds[first : first + 50_001]
            quotes = codes[bounds[0] : bounds[-1]] == ord('"')
            odd += (
                np.flatnonzero(np.logical_xor.reduceat(quotes, bounds[:-1] - bounds[0])) + first
            ).tolist()
        return odd


def one_row_per_line(lines: Lines, separator: str, width: int) -> Lines:
    """Join the lines of a quoted field, and disarm quotes that would swallow other rows."""
    odd = lines.with_unpaired_quotes()
    changes, last = {}, -1
    for first, following in zip(odd, [*odd[1:], None], strict=False):
        if first > last:
            is_one = following is not None and _is_one_row(
                lines, first, following, separator, width
            )
            last = following if following is not None and is_one else first
            changes[first, last] = join_row(
                split_row(lines.text(first, last), separator), separator
            )
    return lines.replaced(changes)


def _is_one_row(lines: Lines, first: int, last: int, separator: str, width: int) -> bool:
    field = rf'(?: *"(?:[^"]|"")*+" *|[^\{separator}\n]*+)'
    if not re.fullmatch(rf"{field}(?:\{separator}{field})*+", lines.text(first, last)):
        return False
    # Two stray quotes can pair up by chance, but then their lines are whole rows by themselves.
    return any(len(split_row(lines.text(line), separator)) < width for line in (first, last))
