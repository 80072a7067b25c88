"""Narrowing records down by group, time, area and verification."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from occupancy_core.records.grid import Grid
from occupancy_core.records.ledger import Ledger, combine
from occupancy_core.records.options import Filters
from occupancy_core.results import InputError

if TYPE_CHECKING:
    from occupancy_core.records.model import Records

Test = tuple[str, NDArray[np.bool_]]


def apply_filters(records: "Records", filters: Filters) -> dict[str, Any]:
    """The fields of `records` that change. Raises if a filter leaves nothing."""
    _check_supported(records, filters)
    ledger = Ledger(records.table["row"].to_numpy())
    for name, passes in _tests(records.table, records.grid, filters):
        ledger.set_aside(~passes, f"Left out by the {name} filter")
        if not ledger.kept.any():
            others = " together with the other filters" if passes.any() else ""
            raise InputError(f"The {name} filter{others} leaves no records. Widen or clear it.")
    changes = {
        "table": records.table[ledger.kept].reset_index(drop=True),
        "set_aside": combine(records.set_aside, ledger.to_frame()),
        "filters": filters,
    }
    if records.effort is not None:
        ledger = Ledger(records.effort["row"].to_numpy())
        for name, passes in _tests(records.effort, records.grid, filters):
            ledger.set_aside(~passes, f"Left out by the {name} filter")
        effort = records.effort[ledger.kept].reset_index(drop=True)
        # A deployment is one row of its file but many days here; it is lost when all of them are.
        lost = ledger.to_frame().drop_duplicates("row")
        lost = lost[~lost["row"].isin(effort["row"])]
        changes |= {"effort": effort, "effort_set_aside": combine(records.effort_set_aside, lost)}
    return changes


def _check_supported(records: "Records", filters: Filters) -> None:
    needs = (
        (filters.groups, "group" in records.table, "taxon group", "taxon groups"),
        (filters.regions, "region" in records.table, "region", "county or province column"),
        (filters.box_km, records.has_coordinates, "area", "coordinates"),
        (filters.confirmed_only, "confirmed" in records.table, "verification", "such column"),
    )
    for wanted, supported, name, missing in needs:
        if wanted and not supported:
            raise InputError(f"The {name} filter cannot be used: these records have no {missing}.")


def _tests(table: pd.DataFrame, grid: Grid, filters: Filters) -> Iterator[Test]:
    if filters.groups and "group" in table:
        yield "taxon group", _among(table["group"], filters.groups)
    if filters.years or filters.months:
        first, last = _months_spanned(table)
        if filters.years:
            yield "years", (first >= filters.years[0] * 12) & (last < (filters.years[1] + 1) * 12)
        if filters.months:
            yield "months", _within_months(first, last, filters.months)
    if filters.regions and "region" in table:
        yield "region", _among(table["region"], filters.regions)
    if filters.squares:
        yield "squares", _in_squares(table, grid, filters.squares)
    if filters.box_km:
        west, south, east, north = (edge * 1000 for edge in filters.box_km)
        inside = table["easting"].between(west, east, "left")
        yield "area", (inside & table["northing"].between(south, north, "left")).to_numpy()
    if filters.confirmed_only and "confirmed" in table:
        yield "verification", table["confirmed"].to_numpy()


def _among(column: pd.Series, wanted: tuple[str, ...]) -> NDArray[np.bool_]:
    names = {name.strip().casefold() for name in wanted}
    return column.isin([name for name in column.cat.categories if name.casefold() in names]).values


def _months_spanned(table: pd.DataFrame) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each record's first and last possible month, counted from year 0, by way of a calendar."""
    day = table["time"].to_numpy().astype("datetime64[D]").view(np.int64)
    start, days = day.min(initial=0), table["days"].to_numpy()
    calendar = np.arange(start, day.max(initial=0) + days.max(initial=0)).astype("datetime64[D]")
    month = calendar.astype("datetime64[M]").astype(np.int32) + np.int32(1970 * 12)
    return month[day - start], month[day - start + days - 1]


def _within_months(first: NDArray, last: NDArray, wanted: tuple[int, ...]) -> NDArray[np.bool_]:
    """A vague date passes only if every month that it touches is wanted."""
    unwanted_before = np.cumsum([0] + [month % 12 + 1 not in wanted for month in range(24)])
    start = first % 12
    return unwanted_before[start + np.minimum(last - first, 11) + 1] == unwanted_before[start]


def _in_squares(table: pd.DataFrame, grid: Grid, names: tuple[str, ...]) -> NDArray[np.bool_]:
    inside = np.zeros(len(table), dtype=bool)
    east, north = table["easting"].to_numpy(), table["northing"].to_numpy()
    for name, west, south, side in zip(names, *grid.parse_cells(names), strict=True):
        if not np.isnan(side):
            within = (
                (east >= west) & (east < west + side) & (north >= south) & (north < south + side)
            )
            inside |= within & (table["square_m"].to_numpy() <= side)
        elif "site" in table and (named := _among(table["site"], (name,))).any():
            inside |= named
        elif "species" in table:
            raise InputError(f"'{name}' in the squares filter is not a grid square or a site name.")
    return inside
