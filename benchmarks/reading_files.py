"""Large made-up record files: 25 years, 800 species, 20,000 recorders, lists of about six."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from occupancy_core.records.grid import BRITISH


class Layout(NamedTuple):
    needed: list[str]
    others: list[str]


LAYOUTS = {
    "Grid references, day-first dates": Layout(
        ["species", "date", "gridref", "recorder"], ["id", "stage", "licence"]
    ),
    "Times to the second, list ids": Layout(
        ["species", "datetime", "gridref", "recorder"], ["id", "easting", "northing", "trip"]
    ),
    "Latitude and longitude": Layout(
        ["species", "eventDate", "latitude", "longitude", "recorder"], ["id"]
    ),
}


def write_file(path: Path, layout: str, rows: int) -> None:
    """Rows come in no order, which is the slower case."""
    rng = np.random.default_rng(1)
    trips, places = rows // 6, rows // 20
    trip = rng.integers(trips, size=rows)
    place = rng.integers(places, size=trips)[trip]
    day = rng.integers(25 * 365, size=trips)[trip]
    easting, northing = (rng.integers(low, low + 3000, places) * 100 + 50 for low in (2500, 1000))
    longitude, latitude = BRITISH.to_lonlat(easting, northing)
    days = np.datetime64("2000-01-01") + np.arange(25 * 365)
    clock = rng.integers(6 * 3600, 18 * 3600, rows).astype("timedelta64[s]")
    letters = np.array(list("abcdefghilmnoprstu"))
    words = ["".join(word) for word in rng.choice(letters, (1600, 7))]
    species = [f"{words[i].title()}a {words[800 + i]}us" for i in range(800)]

    def spread(values: object, index: np.ndarray) -> pa.Array:
        return pa.array(values).take(index)

    makers = {
        "id": lambda: np.arange(rows),
        "species": lambda: spread(species, (800 * rng.random(rows) ** 3).astype(int)),
        "date": lambda: spread([f"{d:%d/%m/%Y}" for d in days.tolist()], day),
        "eventDate": lambda: spread(days, day),
        "datetime": lambda: pc.replace_substring(
            pa.array(days[day] + clock).cast(pa.string()), " ", "T"
        ),
        "gridref": lambda: spread(BRITISH.cell_names(easting, northing, 0.1), place),
        "easting": lambda: easting[place],
        "northing": lambda: northing[place],
        "latitude": lambda: latitude.round(6)[place],
        "longitude": lambda: longitude.round(6)[place],
        "recorder": lambda: spread(
            [f"Recorder {i}" for i in range(20_000)], rng.integers(20_000, size=trips)[trip]
        ),
        "trip": lambda: trip,
        "stage": lambda: spread(["adult", "larva", ""], rng.integers(3, size=rows)),
        "licence": lambda: spread(["CC-BY", "CC-BY-NC"], trip % 2),
    }
    table = pa.table({name: makers[name]() for names in LAYOUTS[layout] for name in names})
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
