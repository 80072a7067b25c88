"""The occupancy map, drawn on the records' own grid. It needs no tiles."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from occupancy_core.analysis.maps.view import MapView
from occupancy_core.charts import palette
from occupancy_core.charts.figure import Figure, Source

_SQUARE = "M-1,-1H1V1H-1Z"
# Shapes carry the status, so that it survives printing in grey. In the order of `STATUSES`.
_SHAPES = {
    "Seen": _SQUARE + "M-.4,-.4V.4H.4V-.4Z",
    "Visited, not found": _SQUARE,
    "Unvisited: predicted": "M0,-.95L.95,0L0,.95L-.95,0Z",
}
# Both schemes are colour-blind safe and darken upwards, on paper that stays white in a dark theme.
_SCHEMES: dict[str, Any] = {"chance_occupied": "yellowgreenblue", "width": "orangered"}
_PAPER, _INK = "#FFFFFF", "#1B2622"
_HEIGHTS = 460, 600
_MARKERS_ACROSS = 30


def map_figure(
    view: MapView, uncertainty: bool = False, picks: pd.DataFrame | None = None
) -> Figure:
    """Colour by the chance or by its uncertainty. `picks` (`Plan.next_cells`) are numbered."""
    squares, half_km = _in_km(view.squares), view.size_km / 2
    drawn = squares[["east", "north", "site", "visits"]].assign(
        status=squares["status"].cat.rename_categories(list(_SHAPES)),
        width=(squares["high"] - squares["low"]).round(3),
        **{name: squares[name].round(3) for name in ("chance_occupied", "low", "high")},
    )
    tables = {"squares": drawn, "outline": _in_km(view.outline)[["east", "north", "ring", "step"]]}
    corners = drawn[["east", "north"]].to_numpy()
    extent = np.append(corners.min(axis=0) - half_km, corners.max(axis=0) + half_km).tolist()
    if picks is not None:
        longest_km = max(extent[2] - extent[0], extent[3] - extent[1])
        tables["picks"] = _markers(_in_km(picks), longest_km / _MARKERS_ACROSS)
    colouring = "width" if uncertainty else "chance_occupied"
    measure = "Share likely occupied" if view.averaged else "Chance that it is there"
    return Figure(_design, tables, (view.size_km, measure, colouring, picks is not None, *extent))


def _markers(picks: pd.DataFrame, width_km: float) -> pd.DataFrame:
    """Picks too close to be told apart share the marker of the best of them, as in "3+"."""
    km, free = picks[["east", "north"]].to_numpy(float), np.ones(len(picks), bool)
    markers = []
    for first, rank in enumerate(picks["rank"]):
        if free[first]:
            near = free & (np.hypot(*(km - km[first]).T) < width_km)
            free &= ~near
            label = f"{rank}+" if near.sum() > 1 else f"{rank}"
            markers.append((*km[first], label, ", ".join(picks["site"][near].head(8))))
    return pd.DataFrame(markers, columns=["east", "north", "rank", "site"])


def _in_km(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(east=table["easting"] / 1000, north=table["northing"] / 1000)


def _design(
    source: Source,
    size_km: float,
    measure: str,
    colouring: str,
    has_picks: bool,
    west: float,
    south: float,
    east: float,
    north: float,
) -> alt.TopLevelMixin:
    km_per_pixel = f"(1.04 * max({east - west} / max(width, 1), {north - south} / max(height, 1)))"

    def position(channel: Any, name: str, middle: float, pixels: str) -> Any:
        """Both axes take one scale, whatever the shape of the space that the chart is given."""
        half = f"{km_per_pixel} * {pixels} / 2"
        domain = alt.ExprRef(f"[{middle} - {half}, {middle} + {half}]")
        return (
            channel(f"{name}:Q", title=f"Kilometres {name} on the grid")
            .scale(domain=domain, nice=False, zero=False)
            .axis(grid=False, tickCount=5, format="~f")
        )

    x = position(alt.X, "east", (west + east) / 2, "width")
    y = position(alt.Y, "north", (south + north) / 2, "height")
    title = "Width of its range" if colouring == "width" else measure
    squares = (
        source("squares")
        .mark_point(
            filled=True,
            strokeWidth=0,
            opacity=0.45 if has_picks else 1,
            aria=False,
            size=alt.expr(f"pow(0.97 * {size_km} / {km_per_pixel}, 2)"),
        )
        .encode(
            x,
            y,
            alt.Color(f"{colouring}:Q")
            .scale(domain=[0, 1], scheme=_SCHEMES[colouring])
            .legend(
                title=title, format=".0%", gradientLength=120, titleLimit=340, values=[0, 0.5, 1]
            ),
            alt.Shape("status:N")
            .scale(domain=list(_SHAPES), range=list(_SHAPES.values()))
            .legend(
                direction="vertical",
                symbolFillColor=palette.NEUTRAL,
                symbolOpacity=1,
                symbolSize=150,
                symbolStrokeWidth=0,
                rowPadding=2,
            ),
            tooltip=[
                alt.Tooltip("site:N", title="Square"),
                alt.Tooltip("status:N", title="Records"),
                alt.Tooltip("visits:Q", title="Usable visits", format=","),
                alt.Tooltip("chance_occupied:Q", title=measure, format=".0%"),
                alt.Tooltip("low:Q", title="Could be as low as", format=".0%"),
                alt.Tooltip("high:Q", title="Or as high as", format=".0%"),
            ],
        )
    )
    outline = (
        source("outline")
        .mark_line(color=_INK, strokeWidth=1.2, clip=True, aria=False)
        .encode(x, y, detail="ring:N", order="step:Q")
    )
    layers = [squares, outline]
    if has_picks:
        tip = [alt.Tooltip("rank:N", title="Rank"), alt.Tooltip("site:N", title="Square")]
        picks = source("picks").encode(x, y, tooltip=tip)
        layers += [
            picks.mark_circle(
                size=300, color=palette.REFERENCE, stroke=_INK, strokeWidth=1, opacity=1, clip=True
            ),
            picks.mark_text(
                color=_INK, fontSize=10, fontWeight="bold", clip=True, aria=False
            ).encode(text="rank:N"),
        ]
    return alt.layer(*layers).properties(
        height=_HEIGHTS[2 * (north - south) > 1.25 * (east - west)],
        view=alt.ViewBackground(fill=_PAPER, stroke=palette.BLANK),
        description="Map of the squares to visit next" if has_picks else f"Map: {title.lower()}",
    )
