"""The plan's three curves: blank visits, ways to spend a budget, and declines that would show."""

import altair as alt
import pandas as pd

from occupancy_core.analysis.plans.planning import Plan
from occupancy_core.charts import palette
from occupancy_core.charts.figure import Figure, Source

_HEIGHT = 260
_ABSENCE = {
    "chance_found": "Found by then, if it is there",
    "chance_still_there": "There, if every visit was blank",
}
_POWER = {
    "power_if_stable": "Same places every year",
    "power": "Places change from year to year",
}


def absence_figure(plan: Plan) -> Figure:
    return _two_curves(
        plan.absence, _ABSENCE, plan.blank_visits, "Visits to one place", "d", "Chance"
    )


def power_figure(plan: Plan) -> Figure:
    x_title = f"True decline over {plan.goals.years} years"
    return _two_curves(
        plan.power_curve, _POWER, plan.goals.decline, x_title, ".0%", "Chance that it shows"
    )


def _two_curves(table: pd.DataFrame, names: dict[str, str], marked: float, *axes: str) -> Figure:
    """The table's first column runs along the x axis, where a rule stands at `marked`."""
    wide = table.rename(columns={table.columns[0]: "x"} | names)
    curves = wide.melt("x", var_name="curve", value_name="chance")
    tables = {"curves": curves, "marked": pd.DataFrame({"x": [marked]})}
    return Figure(_curves_design, tables, (tuple(names.values()), *axes))


def _curves_design(
    source: Source, names: tuple[str, str], x_title: str, x_format: str, y_title: str
) -> alt.TopLevelMixin:
    step = 1 if x_format == "d" else 0.1
    x = alt.X("x:Q", title=x_title).axis(format=x_format, tickMinStep=step, tickCount=8, grid=False)
    legend = alt.Legend(direction="vertical", symbolSize=300, labelLimit=300)
    curves = source("curves").encode(
        x.scale(nice=False),
        alt.Y("chance:Q", title=y_title).scale(domain=[0, 1]).axis(format=".0%", tickCount=5),
    )
    return alt.layer(
        source("marked").mark_rule(color=palette.REFERENCE, strokeWidth=2).encode(x),
        curves.mark_line(strokeWidth=2.5).encode(
            alt.Stroke("curve:N", legend=legend).scale(
                domain=names, range=[palette.RECOMMENDED, palette.PLAIN]
            ),
            alt.StrokeDash("curve:N", legend=legend).scale(domain=names, range=[[1, 0], [5, 3]]),
        ),
        curves.mark_circle(size=120, opacity=0, aria=False).encode(
            tooltip=[
                alt.Tooltip("x:Q", title=x_title, format=x_format),
                alt.Tooltip("curve:N", title="Line"),
                alt.Tooltip("chance:Q", title=y_title, format=".0%"),
            ]
        ),
    ).properties(height=_HEIGHT + 40, description=f"{y_title}, by {x_title.lower()}")


def design_figure(plan: Plan) -> Figure:
    designs = plan.designs.assign(points=100 * plan.designs["margin"])
    # The worst designs would flatten the part of the curve where the choice lies.
    designs = designs[designs["margin"] <= 3 * designs["margin"].min()]
    return Figure(_design_design, {"designs": designs, "best": designs.nsmallest(1, "margin")})


def _design_design(source: Source) -> alt.TopLevelMixin:
    x = (
        alt.X("visits_each:Q", title="Visits to each place (more visits, fewer places)")
        .scale(zero=False, nice=False, padding=12)
        .axis(format="d", tickMinStep=1, grid=False)
    )
    y = alt.Y("points:Q", title="Margin of error (± points)").axis(tickCount=5)
    tooltip = [
        alt.Tooltip("visits_each:Q", title="Visits to each"),
        alt.Tooltip("cells:Q", title="Places", format=","),
        alt.Tooltip("points:Q", title="Margin (± points)", format=".1f"),
    ]
    designs, best = (source(name).encode(x, y) for name in ("designs", "best"))
    return alt.layer(
        designs.mark_line(color=palette.PLAIN),
        designs.mark_circle(color=palette.PLAIN, size=45, opacity=1).encode(tooltip=tooltip),
        best.mark_point(color=palette.REFERENCE, size=260, strokeWidth=2.5, opacity=1, aria=False),
        best.mark_text(text="Best", dy=20, color=palette.NEUTRAL, fontSize=12, aria=False),
    ).properties(
        height=_HEIGHT, description="Margin of error by the number of visits to each place"
    )
