"""Box plots of the error in each season, for cases that share their seasons."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from occupancy_core.charts import palette
from occupancy_core.charts.figure import Figure, Source


def paired_errors(errors: Mapping[str, NDArray[np.float64]], title: str) -> Figure:
    """`errors` holds, for each case, the estimate minus the truth in each season."""
    table = (100 * pd.DataFrame(errors)).melt(var_name="case", value_name="error").dropna()
    return Figure(_design, {"errors": table}, (title, tuple(errors)))


def _design(source: Source, title: str, cases: tuple[str, ...]) -> alt.LayerChart:
    boxes = (
        source("errors")
        .mark_boxplot(size=36, color=palette.PLAIN, rule={"color": palette.NEUTRAL})
        .encode(
            alt.X("case:N", title="Recorders").scale(domain=cases).axis(labelAngle=0),
            alt.Y("error:Q", title=f"{title} minus truth (points)").axis(format="+~f"),
        )
    )
    zero = (
        source("errors")
        .transform_aggregate(seasons="count()")
        .mark_rule(color=palette.TRUTH, strokeDash=[6, 4], strokeWidth=2)
        .encode(y=alt.datum(0))
    )
    return (boxes + zero).properties(height=300, description=f"{title} errors, season by season")
