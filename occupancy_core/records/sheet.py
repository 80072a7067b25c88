"""Records as the plain sheet that the reader knows best."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from occupancy_core.records.grid import BRITISH

if TYPE_CHECKING:
    from occupancy_core.records.model import Records

NOTHING_SEEN = "No species recorded"


def as_sheet(records: "Records") -> pd.DataFrame:
    """One row per record, then one per stated search, with only the columns that say something."""
    table = records.table
    if records.effort is not None:
        effort = records.effort.assign(species=NOTHING_SEEN, present=True, effort_stated=True)
        table = pd.concat([table, effort], ignore_index=True)
    time = table["time"].to_numpy()
    sheet = {"species": table["species"], "datetime": np.datetime_as_string(time)}
    if (table["days"] > 1).any():
        sheet["end_date"] = np.datetime_as_string(
            time.astype("datetime64[D]") + (table["days"].to_numpy() - 1)
        )
    if records.has_coordinates:
        sheet |= _places(table, records)
    copied = ["site", "recorder", "group", "region", "list_id"]
    sheet |= {name: table[name] for name in copied if name in table and table[name].notna().any()}
    if not table["present"].all():
        sheet["occurrence_status"] = np.where(table["present"], "present", "absent")
    if "confirmed" in table:
        sheet["verification"] = np.where(table["confirmed"].eq(False), "unconfirmed", "accepted")
    if "effort_stated" in table:
        sheet["complete_list"] = np.where(table["effort_stated"], "yes", "")
    return pd.DataFrame(sheet)


def _places(table: pd.DataFrame, records: "Records") -> dict[str, object]:
    columns: dict[str, object] = {}
    square_m = table["square_m"].to_numpy()
    if square_m.any():
        references = np.full(len(table), "", dtype=object)
        for side in np.unique(square_m[square_m >= 10]):
            rows = table[square_m == side]
            names = records.grid.cell_names(rows["easting"], rows["northing"], float(side) / 1000)
            references[square_m == side] = names
        columns["gridref"] = references
    columns |= {axis: table[axis].convert_dtypes() for axis in ("easting", "northing")}
    if (table["precision_m"] > square_m).any():
        columns["precision_m"] = table["precision_m"].convert_dtypes()
    if records.grid != BRITISH and records.grid.crs:
        columns["crs"] = records.grid.crs
    return columns
