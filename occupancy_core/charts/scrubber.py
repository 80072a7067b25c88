"""Charts that move together under one slider, in the browser, with no round trip."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd

from occupancy_core.charts.figure import Design, Figure, Source


def scrubber(frames: Mapping[str, Sequence[Figure]], name: str, start: int) -> Figure:
    """`frames` holds the same row of figures for each labelled position of the slider."""
    first = next(iter(frames.values()))
    tables = {
        table: pd.concat(
            row[place].tables[table].assign(step=step) for step, row in enumerate(frames.values())
        )
        for place, figure in enumerate(first)
        for table in figure.tables
    }
    panels = tuple((figure.design, figure.options) for figure in first)
    return Figure(_design, tables, (panels, tuple(frames), name, start))


def _design(
    source: Source,
    panels: tuple[tuple[Design, tuple[Hashable, ...]], ...],
    labels: tuple[str, ...],
    name: str,
    start: int,
) -> alt.ConcatChart:
    slider = alt.binding_range(min=0, max=len(labels) - 1, step=1, name=name)
    step = alt.param("step", value=start, bind=slider)

    def at_step(table: str) -> alt.Chart:
        return source(table).transform_filter("datum.step === step")

    charts = [
        design(at_step, *options).properties(width=250, height=230) for design, options in panels
    ]
    apart: dict[str, Any] = dict.fromkeys(
        ("color", "fill", "stroke", "shape", "strokeDash"), "independent"
    )
    return (
        alt.concat(*charts, spacing=30)
        .resolve_scale(**apart)
        .add_params(step)
        .properties(title=alt.Title(alt.expr(f"{list(labels)}[step]"), anchor="start"))
    )
