"""`occupancy plan`: where should we go, and what would it show?"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from occupancy_core.cli import _analysis as options
from occupancy_core.cli._output import say, write
from occupancy_core.cli._records import reads_records
from occupancy_core.results import InputError

if TYPE_CHECKING:
    from occupancy_core.records import Records


@reads_records
def plan(
    records: "Records",
    species: options.Species,
    year: options.Year = None,
    cell_km: options.CellKm = None,
    area: options.Area = None,
    confidence: options.Confidence = None,
    budget: options.Budget = None,
    decline: options.Decline = None,
    over: options.Over = None,
    suggest: options.Suggest = None,
    new_ground: options.NewGround = None,
    output: Annotated[
        Path | None, typer.Option(help="Write the cells to visit to this CSV file.", metavar="FILE")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Plan the next season: blank visits, the split of a budget, power and cells to visit."""
    from occupancy_core.analysis.plans import planning

    goals = options.given(
        confidence=confidence,
        budget=budget,
        decline=decline,
        years=over,
        cells=suggest,
        new_ground=new_ground,
    )
    result = planning.plan(records, species, cell_km, year, area, **goals)
    if output and result.problems:
        raise InputError(result.sentences[0])
    if output:
        write(output, result.to_csv())
    listed = "\n".join(
        f"{cell.rank:>4}. {cell.site}  ({cell.chance_occupied:.0%}; blank visits: {cell.visits})"
        for cell in result.next_cells.itertuples()
    )
    words = "\n\n".join(filter(None, [*result.sentences, listed]))
    say(json.dumps(result.to_dict(), indent=2) if as_json else words)
