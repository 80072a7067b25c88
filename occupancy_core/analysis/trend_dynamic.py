"""The dynamic model on a species' records: how many places are gained and lost each year."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from occupancy_core.analysis.protections import there_without_target
from occupancy_core.analysis.wording import percent
from occupancy_core.models.dynamic import DynamicFit, fit_dynamic
from occupancy_core.records import Records
from occupancy_core.results import Estimate
from occupancy_core.visits import build_visits

CAUTION = (
    "This model uses the same visits, and allows for list length, time of year and a steady change "
    "in detection. It does not allow for recorders, or for effort that moves to other places, and "
    "it takes the two rates to be the same everywhere and in every year. Trust the trend above "
    "for whether the species is changing."
)


@dataclass(frozen=True)
class Turnover:
    fit: DynamicFit

    @property
    def sentences(self) -> list[str]:
        """The two rates in words. Empty when the model gave no answer; see `fit.problems`."""
        if self.fit.occupancy is None:
            return []
        return [
            _rate(self.fit.colonisation, "empty places that are colonised"),
            _rate(self.fit.extinction, "occupied places that lose the species"),
        ]

    @property
    def by_year(self) -> pd.DataFrame:
        """Occupancy as the two rates project it, for the years with visits."""
        table = self.fit.by_season.rename(columns={"season": "year", "projected": "occupancy"})
        table.loc[table["sites_visited"] == 0, ["occupancy", "low", "high"]] = np.nan
        return table[["year", "occupancy", "low", "high"]]

    def to_dict(self) -> dict[str, Any]:
        rates = {"colonisation": self.fit.colonisation, "extinction": self.fit.extinction}
        answer = {name: rate and vars(rate) for name, rate in rates.items()}
        return answer | {"problems": [vars(problem) for problem in self.fit.problems]}


def _rate(rate: Estimate | None, what: str) -> str:
    if rate is None:
        return f"The share of {what} each year cannot be estimated."
    return (
        f"The share of {what} each year is about {percent(rate.value)} "
        f"({percent(rate.low)} to {percent(rate.high)})."
    )


def turnover(records: Records, species: str, cell_km: float | None = None) -> Turnover:
    """Fit constant colonisation and extinction to the visits that the trend would use."""
    size_km = records.default_cell_km if cell_km is None else cell_km
    table = build_visits(records, cell_km=size_km, by_list=True).for_species(species)
    table = table[there_without_target(table)]
    day = (table["day_of_year"] - table["day_of_year"].mean()) / 30
    terms = {
        "list_length": np.log1p(table["other_species"]),
        "month": day,
        "month_squared": day**2,
        "decade": (table["year"] - table["year"].mean()) / 10,
    }
    # A term with too few values would repeat the intercept, or the term before it.
    varying = {name: values for name, values in terms.items() if values.nunique() > 1}
    if day.nunique() < 3:
        varying.pop("month_squared", None)
    table = table.assign(season=table["year"], **varying)
    return Turnover(fit_dynamic(table, detection=" + ".join(varying) or "1"))
