"""`occupancy species`: every species' estimate, verdict and trend in one table."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from occupancy_core.cli._analysis import CellKm, First, Last
from occupancy_core.cli._output import say, write
from occupancy_core.cli._records import reads_records
from occupancy_core.results import InputError

if TYPE_CHECKING:
    from occupancy_core.records import Records

_STEPS = 1000


@reads_records
def species(
    records: "Records",
    cell_km: CellKm = None,
    year: Annotated[
        int | None, typer.Option(help="The year to estimate. By default, the latest good one.")
    ] = None,
    first: First = None,
    last: Last = None,
    output: Annotated[
        Path | None,
        typer.Option(help="Write the whole table, with reasons, to this CSV file.", metavar="FILE"),
    ] = None,
    jobs: Annotated[int | None, typer.Option(help="Processes. By default, one per core.")] = None,
    cluster: Annotated[
        str | None, typer.Option(help="Run on this Dask scheduler instead.", metavar="ADDRESS")
    ] = None,
) -> None:
    """Give every species' estimate, verdict and trend in one table."""
    from occupancy_core.analysis.all_species.table import all_species
    from occupancy_core.analysis.all_species.text import in_words, summary_sentences
    from occupancy_core.records import to_csv

    # The work can be long, so a mistyped folder is refused before it.
    if output and not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no such folder.")
    hidden = not sys.stderr.isatty()
    with typer.progressbar(length=_STEPS, label="Species", file=sys.stderr, hidden=hidden) as bar:
        table = all_species(
            records,
            cell_km,
            year,
            (first, last),
            jobs=jobs,
            cluster=cluster,
            progress=lambda share: bar.update(round(_STEPS * share) - bar.pos),
        )
    if output:
        write(output, to_csv(table))
    say("\n".join([in_words(table), "", *summary_sentences(table)]))
