"""A file's rows as text by role, before anything is made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from occupancy_core.records.files.delimited import Table
from occupancy_core.results import Problem

OVERFULL = "More values than columns (a stray separator?)"


@dataclass
class Rows:
    """The last `searches` rows come from a companion file of effort, and have its row numbers."""

    numbers: NDArray[np.int32]
    columns: dict[str, pa.ChunkedArray]
    faults: list[tuple[NDArray[np.intp], str]]
    notes: list[Problem] = field(default_factory=list)
    searches: int = 0

    def __len__(self) -> int:
        return len(self.numbers)

    @classmethod
    def read(cls, table: Table, headers: Mapping[str, str | None]) -> Self:
        """The columns with these headers, under the names that they are listed by."""
        found = {role: header for role, header in headers.items() if header is not None}
        cells = table.read(list(found.values()))
        columns = {role: cells.columns[header] for role, header in found.items()}
        return cls(cells.rows, columns, [(np.flatnonzero(cells.overfull), OVERFULL)])

    @classmethod
    def stack(cls, parts: Sequence["Rows"]) -> Self:
        """One after another. A part that lacks a column has blanks there."""
        starts = np.cumsum([0, *map(len, parts)])
        roles = dict.fromkeys(role for part in parts for role in part.columns)
        return cls(
            np.concatenate([part.numbers for part in parts]),
            {
                role: pa.chunked_array(
                    [c for part in parts for c in part.text(role).chunks], pa.string()
                )
                for role in roles
            },
            [
                (rows + start, reason)
                for part, start in zip(parts, starts, strict=False)
                for rows, reason in part.faults
            ],
            [note for part in parts for note in part.notes],
        )

    def text(self, role: str) -> pa.ChunkedArray:
        if role in self.columns:
            return self.columns[role]
        return pa.chunked_array([pa.repeat("", len(self))])

    def fault(self, where: NDArray[np.bool_] | pa.ChunkedArray, reason: str) -> None:
        self.faults.append((np.flatnonzero(np.asarray(where)), reason))

    def look_up(self, key: str, other: "Rows", other_key: str) -> pa.ChunkedArray:
        """For each row, the position of the first row of `other` with the same key, or null."""
        ours, theirs = (pc.utf8_trim_whitespace(t) for t in (self.text(key), other.text(other_key)))
        return pc.index_in(pc.if_else(pc.equal(ours, ""), None, ours), theirs.combine_chunks())

    def inherit(self, other: "Rows", positions: pa.ChunkedArray, roles: Sequence[str]) -> None:
        """Fill blanks in these roles from the rows of `other` at `positions`."""
        for role in roles:
            if role in other.columns:
                own, theirs = self.text(role), other.columns[role].take(positions).fill_null("")
                self.columns[role] = pc.if_else(pc.equal(own, ""), theirs, own)
