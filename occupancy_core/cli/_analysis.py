"""Options that the analysis commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

Species = Annotated[str, typer.Option(help="The species, in any letter case.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of words.")]
First = Annotated[int | None, typer.Option("--from", help="Measure the change from this year.")]
Last = Annotated[int | None, typer.Option("--to", help="Measure it to this year.")]
Year = Annotated[
    int | None, typer.Option(help="By default, the species' latest well recorded year.")
]
CellKm = Annotated[
    float | None, typer.Option(help="Cell size. By default, the finest that most records fit.")
]
Area = Annotated[
    Path | None,
    typer.Option(help="The whole area: a GeoJSON boundary or a list of cells.", metavar="FILE"),
]
Confidence = Annotated[
    float | None, typer.Option(help="How sure blank visits should make you. [default: 0.95]")
]
Budget = Annotated[int | None, typer.Option(help="Visits to spend. By default, the year's own.")]
Decline = Annotated[
    float | None, typer.Option(help="The share of its cells that it might lose. [default: 0.3]")
]
Over = Annotated[
    int | None, typer.Option("--over", help="The years that the decline takes. [default: 10]")
]
Suggest = Annotated[int | None, typer.Option(help="How many cells to suggest. [default: 20]")]
NewGround = Annotated[
    bool | None,
    typer.Option(
        "--new-ground/--known-ground",
        help="Whether to suggest cells that nobody has recorded. By default, only with --area.",
        show_default=False,
    ),
]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
