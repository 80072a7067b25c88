"""A recording scheme over many years: one landscape, one pool of recorders, a known trend."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from occupancy_core.records import Records
from occupancy_core.results import InputError
from occupancy_core.simulation.county import Season
from occupancy_core.simulation.fieldwork import Fieldwork
from occupancy_core.simulation.outcomes import play_out
from occupancy_core.simulation.scenario import Limits, Scenario

SCHEME_LIMITS = {
    "years": Limits(2, 60, "Years"),
    "first_year": Limits(1800, 2200, "First year"),
    "final_occupancy": Limits(0, 1, "Share of squares occupied in the last year"),
    "yearly_flux": Limits(0, 10, "Year-to-year noise in the habitat"),
    "effort_growth": Limits(1, 100, "Trips in the last year, as a multiple of the first"),
    "casual_share": Limits(0, 1, "Share of trips with a short list by the last year"),
    "effort_shift": Limits(-1, 1, "Share of recorders who move to better (or poorer) habitat"),
}
# Each is strong enough, alone, to make the raw share show a change that is not there.
DRIFTS: dict[str, dict[str, Any]] = {
    "Recording grows": {"effort_growth": 6.0},
    "Lists shorten": {"casual_share": 0.7},
    "Effort moves": {"effort_shift": 0.6},
}
# A casual trip writes down this share of what it meets, the target included.
_CASUAL_RECORDING = 0.3
# A recorder who moves picks the best, or the poorest, of this many squares across the county.
_HOMES_COMPARED = 5


@dataclass(frozen=True, eq=False)
class _Year(Fieldwork):
    """One year's fieldwork. What lasts between years comes from batch 0's random streams."""

    elapsed: float = 0.0
    yearly_flux: float = 0.0
    effort: float = 1.0
    casual_share: float = 0.0
    effort_shift: float = 0.0

    @cached_property
    def lasting(self) -> Fieldwork:
        return Fieldwork(self.scenario, self.seasons, self.seed)

    @cached_property
    def habitat(self) -> NDArray[np.float64]:
        habitat = self.lasting.habitat
        return habitat + self.stream("flux").normal(0, self.yearly_flux, habitat.shape)

    @cached_property
    def standard_skill(self) -> NDArray[np.float64]:
        return self.lasting.standard_skill

    @cached_property
    def homes(self) -> NDArray[np.intp]:
        rng, recorders = self.lasting.stream("moves"), self.scenario.recorders
        choices = rng.integers(self.scenario.squares, size=(recorders, _HOMES_COMPARED))
        appeal = np.sign(self.effort_shift) * self.lasting.habitat[0, choices]
        moved = rng.random(recorders) < abs(self.effort_shift) * self.elapsed
        return np.where(moved, choices[np.arange(recorders), appeal.argmax(1)], self.lasting.homes)

    @cached_property
    def trip_counts(self) -> NDArray[np.intp]:
        """Recording grows in two equal ways: recorders join, and each goes out more often."""
        share, counts = np.sqrt(self.effort), super().trip_counts
        joined = np.arange(self.scenario.recorders) < share * self.scenario.recorders
        return joined * np.maximum(self.stream("keenness").binomial(counts, share), 1)

    @cached_property
    def recorded_share(self) -> NDArray[np.float64]:
        casual = self.luck("casual") < self.casual_share * self.elapsed
        return np.where(casual, _CASUAL_RECORDING, 1.0)

    @cached_property
    def list_lengths(self) -> NDArray[np.intp]:
        return self.stream("shortening").binomial(super().list_lengths, self.recorded_share)

    def season(self) -> Season:
        outcomes = play_out(self, self.scenario)
        found = outcomes.found & (self.luck("written down") < self.recorded_share)
        return Season(self.scenario, self, replace(outcomes, found=found))


@dataclass(frozen=True, eq=False)
class Scheme:
    """Simulated years whose truth is known."""

    seasons: dict[int, Season]

    @cached_property
    def records(self) -> Records:
        years = [season.record_columns(year) for year, season in self.seasons.items()]
        columns = {name: _joined([year[name] for year in years]) for name in years[0]}
        return Records.from_columns(**columns, name="Simulated scheme")

    def truth(self, cell_km: int = 1) -> pd.DataFrame:
        """One row per year and cell: `year`, the cell's centre in metres, and `occupied`."""
        years = (season.truth(cell_km).assign(year=year) for year, season in self.seasons.items())
        return pd.concat(years, ignore_index=True)

    def true_occupancy(self, cell_km: int = 1, cells: pd.DataFrame | None = None) -> pd.Series:
        """The share occupied by year: of the county, or of `cells` (`easting`, `northing`)."""
        truth = self.truth(cell_km)
        if cells is not None:
            truth = truth.merge(cells[["easting", "northing"]].drop_duplicates())
        return truth.groupby("year")["occupied"].mean().rename("truth")


def simulate_scheme(
    scenario: Scenario | None = None,
    *,
    years: int = 10,
    first_year: int = 2017,
    final_occupancy: float | None = None,
    yearly_flux: float = 0.3,
    effort_growth: float = 1.0,
    casual_share: float = 0.0,
    effort_shift: float = 0.0,
    seed: int = 1,
) -> Scheme:
    """Simulate a scheme. By default neither the species nor the recording changes.

    Occupancy goes in a straight line from the scenario's to `final_occupancy`. `yearly_flux` makes
    marginal squares come and go. The three drifts build up steadily to the last year:

    - `effort_growth`: trips multiply by this, ending at the scenario's effort.
    - `casual_share`: this share of trips write down only some of what they meet.
    - `effort_shift`: this share of recorders move to better habitat (negative: to poorer).
    """
    scenario = scenario or Scenario()
    final_occupancy = scenario.occupancy if final_occupancy is None else final_occupancy
    _check(
        years=years,
        first_year=first_year,
        final_occupancy=final_occupancy,
        yearly_flux=yearly_flux,
        effort_growth=effort_growth,
        casual_share=casual_share,
        effort_shift=effort_shift,
    )
    seasons = {}
    for index, elapsed in enumerate(np.linspace(0, 1, int(years))):
        occupancy = np.interp(elapsed, [0, 1], [scenario.occupancy, final_occupancy])
        seasons[int(first_year) + index] = _Year(
            replace(scenario, occupancy=occupancy),
            seasons=1,
            seed=seed,
            batch=1 + index,
            elapsed=elapsed,
            yearly_flux=yearly_flux,
            effort=effort_growth ** (elapsed - 1),
            casual_share=casual_share,
            effort_shift=effort_shift,
        ).season()
    return Scheme(seasons)


def _check(**settings: float) -> None:
    for name, value in settings.items():
        limits, whole = SCHEME_LIMITS[name], name in ("years", "first_year")
        in_range = isinstance(value, Real) and limits.low <= float(value) <= limits.high
        if not in_range or (whole and value % 1):
            raise InputError(
                f"{name} must be a {'whole ' * whole}number from {limits.low:g} to "
                f"{limits.high:g}, not {value!r}."
            )


def _joined(parts: list[Any]) -> Any:
    is_categorical = isinstance(parts[0], pd.Categorical)
    return union_categoricals(parts) if is_categorical else np.concatenate(parts)
