"""Options that the map, plan and report commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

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
