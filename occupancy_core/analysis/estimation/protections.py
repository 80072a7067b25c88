"""Which visits the recommended analysis uses, and when they are too few to use at all."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from occupancy_core.records import Records
from occupancy_core.records.grid import cell_side_m
from occupancy_core.results import Problem
from occupancy_core.visits import Visits, build_visits

FEWEST_SITES = 10
FEWEST_REPEAT_FINDS = 3


def site_km(records: Records, cell_km: float) -> float:
    """The size of the fine squares that answer for cells of this size; failing any, the cell."""
    fine_km = records.default_cell_km
    nests = records.has_coordinates and cell_side_m(cell_km) % cell_side_m(fine_km) == 0
    return fine_km if nests else cell_km


def recommended_visits(records: Records, cell_km: float | None = None) -> Visits:
    """One visit per list, or else per fine square, day and recorder. Any species can use them."""
    size_km = records.default_cell_km if cell_km is None else site_km(records, cell_km)
    return build_visits(records, window_hours=24, cell_km=size_km, by_recorder=True, by_list=True)


def there_without_target(table: pd.DataFrame) -> NDArray[np.bool_]:
    """The visits that would be in the file even had they missed the species."""
    return (table["other_species"].to_numpy() > 0) | table["effort_stated"].to_numpy()


def sightings_in_cells(
    visits: Visits, species: str, year: int, cell_km: float
) -> pd.DataFrame | None:
    """Every dated sighting that lies within one cell, if any record was too coarse for a visit."""
    if visits.set_aside.empty:
        return None
    rows, side_m = visits.records.table, cell_side_m(cell_km)
    rows = rows[(rows["species"] == species) & (rows["year"] == year) & rows["present"]]
    nested = (rows["square_m"] == 0) | (side_m % rows["square_m"] == 0)
    return rows[nested & (rows["precision_m"] <= side_m) & (rows["days"] == 1)]


def too_thin(kept: pd.DataFrame) -> Problem | None:
    """Why detection cannot be learned from these visits, if it cannot."""
    if kept.empty:
        message = (
            "Every visit lists this species alone, so nothing shows where people looked and did "
            "not find it. Add the records of the other species that they saw, or the searches "
            "that found nothing."
        )
        return Problem("no_lists", message, fatal=True)
    key = kept["site"].array.codes.astype(np.int64) * 10_000 + kept["year"].to_numpy()
    _, site, visits = np.unique(key, return_inverse=True, return_counts=True)
    finds = np.bincount(site, kept["y"].to_numpy())
    if not finds.any():
        message = (
            "The species is on none of the visits that can be used (those that list another "
            "species too, or state their effort), so there is no telling whether it is absent "
            "or only hard to find."
        )
        return Problem("no_detections", message, fatal=True)
    if len(visits) < FEWEST_SITES:
        message = (
            f"Only {len(visits)} of the places have a visit that can be used, and a share needs "
            f"at least {FEWEST_SITES}. Try a wider area or a better recorded year."
        )
        return Problem("few_sites", message, fatal=True)
    if (again := int(np.sum(finds > 1))) < FEWEST_REPEAT_FINDS:
        places = ("no place", "only one place", "only two places")[again]
        message = (
            f"In {places} was the species found on more than one usable visit. It takes at least "
            f"{FEWEST_REPEAT_FINDS} such places to learn how often it is missed. Go back to where "
            "it has been found, and list every species seen."
        )
        return Problem("few_repeat_finds", message, fatal=True)
    return None
