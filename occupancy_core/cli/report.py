"""`occupancy report`: a report to table, made afresh or again from its settings file."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from occupancy_core.cli import _analysis as options
from occupancy_core.cli._output import say, write
from occupancy_core.cli._records import reads_records
from occupancy_core.results import InputError

if TYPE_CHECKING:
    from occupancy_core.records import Records


def _reads_records_or_settings(command: Callable[..., None]) -> Callable[..., None]:
    """A settings file says how to read the files, so with one the command gets them unread."""
    afresh, own = reads_records(command), inspect.signature(command).parameters

    @functools.wraps(afresh)
    def either(**arguments: Any) -> None:
        if arguments["settings"] is None:
            return afresh(**arguments)
        reading = {name: arguments.pop(name) for name in list(arguments) if name not in own}
        unread = {"source": reading.pop("files"), "covariates": reading.pop("covariates")}
        if reading.pop("day_first") is not None or any(reading.values()):
            raise InputError(
                "The settings file says how to read and filter the records. Leave out those "
                "options, or leave out --settings."
            )
        return command(unread, **arguments)

    return either


@_reads_records_or_settings
def report(
    records: "Records | dict[str, Any]",
    species: Annotated[str | None, typer.Option(help="The species, in any letter case.")] = None,
    settings: Annotated[
        Path | None,
        typer.Option(help="Reproduce the report that saved these settings.", metavar="FILE"),
    ] = None,
    output: Annotated[Path, typer.Option(help="The report.", metavar="FILE")] = Path("report.html"),
    save_settings: Annotated[
        Path | None, typer.Option(help="Also write the settings file.", metavar="FILE")
    ] = None,
    coarsen_km: Annotated[
        float | None, typer.Option(help="For a sensitive species: give no finer position.")
    ] = None,
    other_files: Annotated[
        bool, typer.Option("--other-files", help="Apply the settings to files that differ.")
    ] = False,
    year: options.Year = None,
    cell_km: options.CellKm = None,
    first: options.First = None,
    last: options.Last = None,
    area: options.Area = None,
    confidence: options.Confidence = None,
    budget: options.Budget = None,
    decline: options.Decline = None,
    over: options.Over = None,
    suggest: options.Suggest = None,
    new_ground: options.NewGround = None,
) -> None:
    """Write a self-contained HTML report. Options given with --settings replace the saved ones."""
    from occupancy_core.reporting import report as reporting
    from occupancy_core.reporting.settings import read_settings

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError("--output takes a name ending in .html. Print that to PDF if you wish.")
    if save_settings and save_settings.suffix.lower() != ".json":
        raise InputError("--save-settings takes a name ending in .json.")
    choices = options.given(
        species=species,
        year=year,
        cell_km=cell_km,
        period=(first, last) if first or last else None,
        coarsen_km=coarsen_km,
        confidence=confidence,
        budget=budget,
        decline=decline,
        years=over,
        cells=suggest,
        new_ground=new_ground,
    )
    remarks = []
    if isinstance(records, dict):
        saved = read_settings(settings)
        made = reporting.reproduce(saved, **records, area=area, other_files=other_files, **choices)
        differences = saved.differences(made.plan.estimate.visits.records, made.plan.map.area)
        remarks = [*map(str, differences), made.agreement_with(saved)]
    elif species is None:
        raise InputError("Give --species, or --settings to make a saved report again.")
    else:
        made = reporting.report(records, area=area, **choices)
    write(output, made.to_html().encode())
    if save_settings:
        write(save_settings, made.settings.to_json())
    say("\n".join(filter(None, [repr(made), *remarks, f"Wrote {output}."])))
