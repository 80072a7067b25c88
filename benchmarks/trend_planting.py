"""A species with a known trend, planted on the real visits of the Swedish dragonfly records."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import occupancy_core as oc
from benchmarks.common import SHARED
from occupancy_core.simulation.county import TARGET

_COLUMNS = ["species", "time", "easting", "northing", "recorder"]


def _as_records(rows: pd.DataFrame) -> oc.Records:
    columns = {name: rows[name].array for name in _COLUMNS}
    return oc.Records.from_columns(**columns, name="Planted")


@cache
def _dragonflies() -> tuple[pd.DataFrame, pd.DataFrame]:
    table = oc.read_records(SHARED / "data" / "records" / "dragonflies_sweden.csv").table
    rows = table.loc[(table["days"] == 1) & (table["precision_m"] <= 1000), _COLUMNS]
    visits = oc.build_visits(_as_records(rows))
    return rows, visits.for_species(visits.species[0]).rename(columns={"start": "time"})


def plant(last_occupancy: float, detection_sd: float, seed: int) -> tuple[oc.Records, pd.Series]:
    """The records with the planted species added, and its occupancy by year, from 0.40.

    Much-visited cells are better habitat. Finds depend on recorder, list length and time of year.
    """
    (rows, visits), rng = _dragonflies(), np.random.default_rng(seed)
    cell, recorder = (visits[name].array.codes for name in ("site", "recorder"))
    years, year = np.unique(visits["year"], return_inverse=True)
    cells, shares = cell.max() + 1, np.linspace(0.4, last_occupancy, len(years))
    lasting = rng.normal(size=cells) + 0.3 * np.log(np.bincount(cell))
    habitat = lasting + rng.normal(0, 0.4, (len(years), cells))
    occupied = (-habitat).argsort(axis=1).argsort(axis=1) < shares[:, None] * cells
    log_odds = (
        0.8 * np.log((visits["other_species"] + visits["y"]) / 3)
        - ((visits["day_of_year"] - 190) / 45) ** 2
        + rng.normal(0, 0.7, recorder.max() + 2)[recorder]
        + rng.normal(0, detection_sd, cells)[cell]
    )
    found = occupied[year, cell] & (rng.random(len(visits)) < expit(log_odds))
    planted = visits[found].assign(species=TARGET)[_COLUMNS]
    together = pd.concat([rows, planted]).astype({"species": "category", "recorder": "category"})
    return _as_records(together), pd.Series(occupied.mean(axis=1), years)
