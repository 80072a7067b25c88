"""The one type that holds records, whether they were simulated or read from a file."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from occupancy_core.records import downloads
from occupancy_core.records.filters import apply_filters
from occupancy_core.records.grid import BRITISH, NAMED_SITES, Grid
from occupancy_core.records.ledger import no_rows
from occupancy_core.records.options import Filters, Reading
from occupancy_core.results import Problem

SECONDS_PER_DAY = 86_400
CELL_SIZES_KM = (0.1, 1, 2, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Origin:
    """What the reader made of a file.

    `columns` maps roles to headers, and `samples` headers to some values. Where several tables were
    read, rows are numbered on through them: `parts` has each one's name and the number before it.
    """

    format: str = "Simulated records"
    digest: str = ""
    reading: Reading = field(default_factory=Reading)
    columns: dict[str, str] = field(default_factory=dict)
    samples: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[Problem, ...] = ()
    parts: tuple[tuple[str, int], ...] = ()
    companion: str | None = None
    tables: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """Usable records, and an account of the rows that are not.

    `table` always has `row`, `species`, `time` (local; the start of a vague date), `days` (how many
    the date spans), `year`, `present`, `recorder`, `easting` and `northing` (metres on `grid`),
    `square_m` (the side of the grid square; 0 for a point) and `precision_m`. Where the file has
    them it also has `site`, `group`, `region`, `list_id`, `confirmed` and `effort_stated`.

    `effort` holds searches that the file states apart from any species (checklists, camera days),
    with the same columns for time, place and recorder.
    """

    table: pd.DataFrame
    name: str
    grid: Grid = BRITISH
    set_aside: pd.DataFrame = field(default_factory=no_rows)
    effort: pd.DataFrame | None = None
    effort_set_aside: pd.DataFrame = field(default_factory=no_rows)
    origin: Origin = field(default_factory=Origin)
    filters: Filters = field(default_factory=Filters)
    covariates: pd.DataFrame | None = None

    @classmethod
    def from_columns(
        cls,
        *,
        species: pd.Categorical,
        time: ArrayLike,
        easting: ArrayLike,
        northing: ArrayLike,
        recorder: pd.Categorical,
        name: str,
    ) -> Self:
        """Sightings in 1 km squares of the British grid, numbered as `to_csv` would write them."""
        count = len(species)
        seconds = np.asarray(time).astype("datetime64[s]", copy=False)
        side_m = np.full(count, 1000, dtype=np.float32)
        columns = {
            "row": np.arange(2, count + 2, dtype=np.int32),
            "species": species,
            "time": seconds,
            "days": np.ones(count, dtype=np.int32),
            "year": years_of(seconds),
            "present": np.ones(count, dtype=bool),
            "recorder": recorder,
            "easting": np.floor(np.asarray(easting) / 1000) * 1000 + 500,
            "northing": np.floor(np.asarray(northing) / 1000) * 1000 + 500,
            "square_m": side_m,
            "precision_m": side_m.copy(),
        }
        return cls(pd.DataFrame(columns, copy=False), name)

    def __repr__(self) -> str:
        return (
            f"<Records {self.name!r}: {len(self.table):,} used, {len(self.set_aside):,} set aside>"
        )

    @property
    def rows_in_file(self) -> int:
        return len(self.table) + len(self.set_aside)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the input bytes; for simulated records, of the table."""
        return self.origin.digest or _digest_of(self.table)

    @cached_property
    def key(self) -> str:
        """Differs whenever the bytes, the reading choices, the filters or the covariates do."""
        covariates = None if self.covariates is None else _digest_of(self.covariates)
        choices = repr((self.digest, self.origin.reading, self.filters, covariates))
        return hashlib.sha256(choices.encode() + self.table["row"].to_numpy().tobytes()).hexdigest()

    @cached_property
    def species_counts(self) -> pd.Series:
        """Sightings by species, most first."""
        species = self.table["species"].array
        counts = np.bincount(species.codes, self.table["present"], len(species.categories))
        listed = np.bincount(species.codes, minlength=len(counts)) > 0
        by_name = pd.Series(counts.astype(int), species.categories, name="records")[listed]
        return by_name.sort_index().sort_values(ascending=False, kind="stable")

    @cached_property
    def years(self) -> list[int]:
        return sorted(self.table["year"].unique().tolist())

    @cached_property
    def has_times(self) -> bool:
        """Whether most records, and most stated searches, have a time of day."""
        tables = [self.table] if self.effort is None else [self.table, self.effort]
        return all(2 * is_timed(table).sum() > len(table) for table in tables)

    @cached_property
    def has_recorders(self) -> bool:
        return bool(self.table["recorder"].notna().any())

    @property
    def has_coordinates(self) -> bool:
        return self.grid != NAMED_SITES

    @property
    def has_list_ids(self) -> bool:
        return "list_id" in self.table

    @cached_property
    def has_groups(self) -> bool:
        """Whether the records are of more than one taxon group."""
        return "group" in self.table and self.table["group"].nunique() > 1

    def share_fitting(self, cell_km: float) -> float:
        """The share of records that are precise enough for cells of this size."""
        return float((self.table["precision_m"].to_numpy() <= cell_km * 1000).mean())

    @cached_property
    def default_cell_km(self) -> float:
        """The finest usual size, from 1 km up, that two thirds of the records support."""
        sizes = (size for size in CELL_SIZES_KM if size >= 1 and self.share_fitting(size) >= 2 / 3)
        return next(sizes, CELL_SIZES_KM[-1])

    def filtered(self, filters: Filters | None = None, **choices: Any) -> Self:
        """The records that pass, such as `filtered(years=(2005, 2010))`. The rest are set aside."""
        filters = Filters.from_dict((filters or Filters()).to_dict() | choices)
        return self if filters == Filters() else replace(self, **apply_filters(self, filters))

    def with_covariates(self, covariates: pd.DataFrame | None) -> Self:
        """Attach a table of site covariates, which `build_visits` joins by cell or site name."""
        return replace(self, covariates=covariates)

    def to_csv(self) -> bytes:
        """A plain sheet that `read_records` reads back to the same visits."""
        from occupancy_core.records.sheet import as_sheet

        return downloads.to_csv(as_sheet(self))


def seconds_of(table: pd.DataFrame) -> NDArray[np.int64]:
    return table["time"].to_numpy().view(np.int64)


def is_timed(table: pd.DataFrame) -> NDArray[np.bool_]:
    """Exports write exactly midnight for an unknown time."""
    return seconds_of(table) % SECONDS_PER_DAY != 0


def years_of(time: NDArray[np.datetime64]) -> NDArray[np.int16]:
    """Calendar years, looked up by day, which is much quicker than converting every time."""
    if not len(time):
        return np.empty(0, dtype=np.int16)
    days = time.view(np.int64) // SECONDS_PER_DAY
    first = days.min()
    calendar = np.arange(first, days.max() + 1).astype("datetime64[D]")
    days -= first
    return (calendar.astype("datetime64[Y]").astype(np.int16) + np.int16(1970)).take(days)


def _digest_of(table: pd.DataFrame) -> str:
    rows = pd.util.hash_pandas_object(table, index=False).to_numpy()
    return hashlib.sha256(repr(list(table.columns)).encode() + rows.tobytes()).hexdigest()


def without_unused(values: pd.Categorical) -> pd.Categorical:
    """`remove_unused_categories`, by counting rather than sorting."""
    used = (
        np.bincount(values.codes.astype(np.intp) + 1, minlength=len(values.categories) + 1)[1:] > 0
    )
    if used.all():
        return values
    codes = np.append(np.cumsum(used, dtype=np.int32) - 1, np.int32(-1))[values.codes]
    return pd.Categorical.from_codes(codes, values.categories[used], validate=False)
