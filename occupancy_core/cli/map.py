"""`occupancy map`: where is the species?"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from occupancy_core.cli import _analysis as options
from occupancy_core.cli._output import say, write
from occupancy_core.cli._records import reads_records
from occupancy_core.results import InputError

if TYPE_CHECKING:
    from occupancy_core.records import Records

_GEOJSON = (".geojson", ".json")


@reads_records
def map(
    records: "Records",
    species: options.Species,
    year: options.Year = None,
    cell_km: options.CellKm = None,
    area: options.Area = None,
    output: Annotated[
        list[Path] | None,
        typer.Option(help="Write the cells to this .csv or .geojson file.", metavar="FILE"),
    ] = None,
) -> None:
    """Map the chance that each cell is occupied, and extrapolate to a whole area."""
    from occupancy_core.analysis.maps.mapping import occupancy_map

    for path in output or []:
        if path.suffix.lower() not in (".csv", *_GEOJSON):
            raise InputError(f"--output takes a name ending in .csv or .geojson, not {path.name}.")
    mapped = occupancy_map(records, species, cell_km, year, area)
    if mapped.cells.empty:
        if output:
            raise InputError(mapped.headline)
        return say(mapped.headline)
    for path in output or []:
        write(path, mapped.to_geojson() if path.suffix.lower() in _GEOJSON else mapped.to_csv())
    notes = [f"Note: {note}" for note in (mapped.extent_sentence, *mapped.problems)]
    return say("\n\n".join([repr(mapped.estimate), repr(mapped), *notes]))
