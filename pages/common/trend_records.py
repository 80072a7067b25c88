"""The trend in the visitor's own records."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

import occupancy_core as oc
from occupancy_core.analysis.protections import site_km
from occupancy_core.analysis.trend_result import Trend
from occupancy_core.records import Records
from pages.common import jobs
from pages.common.record_state import chosen, visitor
from pages.common.trend_views import show_answer, show_details
from pages.common.visitor import choose, remember, require_records, visits_for

if TYPE_CHECKING:
    from occupancy_core.analysis.trend_dynamic import Turnover

# Up to this many, the fit is over sooner than the visits could be sent to a worker.
_MOST_VISITS_HERE = 30_000


def show_own_trend() -> None:
    records = require_records()
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with controls.container(width="content"):
        species, _, cell_km = choose(records, year=False)
    result = trend_for(records, species, cell_km)
    if result.change:
        with controls:
            result = result.over(*choose_period(result.years))
    show_answer(result)

    def fit_turnover() -> "Turnover":
        from occupancy_core.analysis.trend_dynamic import turnover

        return jobs.run("Fitting gains and losses…", turnover, records, result)

    show_details(
        result, lambda: remember(("turnover", species, cell_km, result.period), fit_turnover)
    )


def trend_for(records: Records, species: str, cell_km: float) -> Trend:
    return remember(("trend", species, cell_km), lambda: _fit(records, species, cell_km))


def _fit(records: Records, species: str, cell_km: float) -> Trend:
    visits = visits_for(records, cell_km=site_km(records, cell_km), by_list=True)
    if len(visits.table) > _MOST_VISITS_HERE:
        return jobs.run("Fitting the trend…", oc.trend, visits, species, cell_km)
    with st.spinner("Fitting the trend…"):
        return oc.trend(visits, species, cell_km)


def choose_period(years: Sequence[int]) -> tuple[int, int]:
    """The two years to compare, which follow the visitor to other species and pages."""
    whole = years[0], years[-1]
    period = tuple(visitor().chosen.get("trend_period") or whole)
    if not set(period) <= set(years) or period[0] >= period[1]:
        period = whole
    if len(years) > 2:
        st.select_slider(
            "Years to compare",
            years,
            help="Every year is still used in the fit. Choose two different years.",
            width=320,
            **chosen("trend_period", period),
        )
    return period[0], period[1]
