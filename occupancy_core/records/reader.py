"""Files to records."""

import hashlib
import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from occupancy_core.records.grid import EUROPEAN
from occupancy_core.records.model import Origin, Records


def _bytes(source: Any) -> bytes:
    if isinstance(source, str | Path):
        return Path(source).read_bytes()
    return source if isinstance(source, bytes) else source.getvalue()


def read_table(source: Any) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(_bytes(source)))


def read_records(source: Any, reading: Any = None) -> Records:
    frame = read_table(source).dropna(subset="species")
    in_degrees = "latitude" in frame
    if in_degrees:
        frame["easting"], frame["northing"] = EUROPEAN.from_lonlat(frame.longitude, frame.latitude)
        frame["datetime"] = pd.to_datetime(frame[["year", "month", "day"]])
        frame["recorder"] = frame["collector"]
    records = Records.from_columns(
        species=pd.Categorical(frame["species"]),
        time=pd.to_datetime(frame["datetime"]),
        easting=frame["easting"],
        northing=frame["northing"],
        recorder=pd.Categorical(frame["recorder"]),
        name="records",
    )
    origin = Origin("Plain sheet", hashlib.sha256(_bytes(source)).hexdigest())
    return replace(records, origin=origin, grid=EUROPEAN if in_degrees else records.grid)
