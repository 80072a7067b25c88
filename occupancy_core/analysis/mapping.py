"""The chance that each cell is occupied, given its records, its neighbours and its covariates."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit
from threadpoolctl import threadpool_limits

from occupancy_core.analysis import map_tables
from occupancy_core.analysis.map_area import Area, read_area
from occupancy_core.analysis.map_cells import (
    FEWEST_NEIGHBOURS,
    REACH_CELLS,
    MapCells,
    choose_cells,
    covariates_for,
)
from occupancy_core.analysis.map_field import Field, LogOdds, fit_field
from occupancy_core.analysis.map_tables import NOT_FOUND, PREDICTED, SEEN, STATUSES
from occupancy_core.analysis.protections import FEWEST_SITES
from occupancy_core.analysis.recommended import Recommended, estimate
from occupancy_core.analysis.two_stage import WIDEST_INTERVAL
from occupancy_core.analysis.wording import percent, places
from occupancy_core.models.logistic import Z_95, Floats, share_estimate
from occupancy_core.records import Grid, Records, to_csv
from occupancy_core.results import Estimate, Problem
from occupancy_core.visits import Visits

MOST_VISITED_CELLS = 50_000
FEWEST_AREA_VISITED = 0.01
LIKELY = 0.5
# Prior sds of the intercept, the slope on log visits and each standardised covariate's slope.
_INTERCEPT_SD, _EFFORT_SD, _COVARIATE_SD = 2.5, 0.3, 1.0
_LARGEST_SHIFT = 30.0


@dataclass(frozen=True, eq=False, repr=False)
class OccupancyMap:
    """`cells` has a row for each cell, and none if `problems` holds a fatal reason.

    Its columns are `site`, `easting` and `northing` (the centre), `status` (seen, not found or
    predicted), `visits` (usable ones), `chance_occupied` with the `low` and `high` of its 95%
    interval, `recorded` (for any species in any year) and `in_area`.
    `area_share` is an extrapolation to the whole of `area`, and None without one.
    """

    estimate: Recommended
    cells: pd.DataFrame = field(default_factory=map_tables.no_cells)
    problems: tuple[Problem, ...] = ()
    area: Area | None = None
    area_share: Estimate | None = None
    covariates: tuple[str, ...] = ()
    length_km: float | None = None

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.headline, self.area_sentence]))

    @property
    def grid(self) -> Grid:
        return self.estimate.visits.records.grid

    @property
    def cell_km(self) -> float:
        return self.estimate.cell_km

    @cached_property
    def outline(self) -> Any:
        """The area's boundary in the grid's metres, as a Shapely geometry, if there is one."""
        return self.area.outline(self.grid) if self.area and len(self.cells) else None

    @property
    def headline(self) -> str:
        if self.cells.empty:
            return f"There is no map. {self.problems[0].message}"
        cells, estimate = self.cells[self.cells["in_area"]], self.estimate
        likely = cells["status"][cells["chance_occupied"] > LIKELY].value_counts()
        whose = "area's" if self.area else "map's"
        return (
            f"{estimate.species} was seen in {likely[SEEN]:,} of the {whose} {estimate.places} in "
            f"{estimate.year}. It is more likely than not to be in {_or_none(likely[NOT_FOUND])} of "
            f"the {(cells['status'] == NOT_FOUND).sum():,} where it was looked for and not found, "
            f"and in {_or_none(likely[PREDICTED])} of the {(cells['status'] == PREDICTED).sum():,} "
            "unvisited ones on the map, if those are like the places that recorders choose."
        )

    @property
    def area_sentence(self) -> str:
        """The whole-area share with its label; empty without one."""
        if (share := self.area_share) is None:
            return ""
        visits = self.cells["visits"][self.cells["in_area"]]
        return (
            f"By extrapolation, it occupies {percent(share.value)} of the whole area's "
            f"{self.estimate.places} ({percent(share.low)} to {percent(share.high)}). Of those "
            f"{len(visits):,}, {percent((visits > 0).mean())} had a usable visit. The figure holds "
            "only if the rest are like the visited ones near them; if recorders pick the best "
            "places, it is too high."
        )

    @property
    def extent_sentence(self) -> str:
        """Which unvisited cells are predicted."""
        if self.area:
            return "Every square of the area is on the map; records outside it inform its edges."
        return (
            f"An unvisited square is shown if {FEWEST_NEIGHBOURS} visited ones lie within "
            f"{REACH_CELLS * self.cell_km:g} km, or if it was recorded in another year. Without a "
            "boundary, the map cannot tell land from sea."
        )

    def to_csv(self) -> bytes:
        return to_csv(map_tables.for_download(self.cells, self.grid))

    def to_geojson(self) -> bytes:
        """One polygon per cell, in longitude and latitude."""
        return map_tables.to_geojson(self.cells, self.grid, self.cell_km)


def _or_none(count: int) -> str:
    return f"{count:,}" if count else "none"


def occupancy_map(
    records: Records | Visits,
    species: str,
    cell_km: float | None = None,
    year: int | None = None,
    area: Any = None,
) -> OccupancyMap:
    """Map a species in one year. `area` is a GeoJSON boundary or list of cells (`read_area`)."""
    area = None if area is None else read_area(area)
    return map_estimate(estimate(records, species, cell_km, year), area)


def map_estimate(estimate: Recommended, area: Area | None = None) -> OccupancyMap:
    """Spread a recommended estimate over the map. Detection stays as the estimate learned it."""
    if refusals := _refusals(estimate):
        return OccupancyMap(estimate, problems=refusals, area=area)
    # NumPy and SciPy each bring a pool of threads, and on matrices this small the two only fight.
    with threadpool_limits(1):
        return _fit_map(estimate, area)


def _fit_map(estimate: Recommended, area: Area | None) -> OccupancyMap:
    cells, analysed = choose_cells(estimate, area), estimate.cells
    covariates, count = covariates_for(estimate, cells), len(analysed)
    visits = np.append(analysed["visits"], np.zeros(len(cells.keys) - count, int))
    # Recorders return to good places, so unvisited cells are taken to be like the least visited.
    effort = np.log(np.maximum(visits, visits[:count].min()))
    terms = np.column_stack(
        [np.ones(len(effort)), effort - effort[:count].mean(), np.nan_to_num(covariates.values)]
    )
    term_sds = np.array([_INTERCEPT_SD, _EFFORT_SD, *[_COVARIATE_SD] * (terms.shape[1] - 2)])
    km, chance_found = cells.centres_m / 1000, analysed["chance_found"].to_numpy()
    chance_found = np.clip(chance_found, 1e-9, 1 - 1e-9)
    found = analysed["detected"].to_numpy()
    surface = fit_field(km[:count], terms[:count], term_sds, found, chance_found)

    before = surface.predict(km, terms)
    unknown = np.isnan(covariates.values) @ surface.values[2 : terms.shape[1]] ** 2
    blank_evidence = np.append(np.log1p(-chance_found), np.zeros(len(km) - count))
    after = LogOdds(before.mean + blank_evidence, np.sqrt(before.sd**2 + unknown))
    after = _matching_headline(after, cells.sighted[:count], estimate)
    chance, slope = after.chance()
    low, high = (expit(after.mean + side * Z_95 * after.sd) for side in (-1, 1))
    status = np.where(cells.sighted, 0, np.where(visits > 0, 1, 2))
    easting, northing = cells.centres_m.T
    names = estimate.visits.records.grid.cell_names(easting, northing, estimate.cell_km)
    shown = {
        "chance_occupied": chance,
        "low": np.minimum(low, chance),
        "high": np.maximum(high, chance),
    }
    table = pd.DataFrame(
        {
            "site": pd.array(names, "str"),
            "easting": easting,
            "northing": northing,
            "status": pd.Categorical.from_codes(status, STATUSES),
            "visits": visits,
            **{name: np.where(cells.sighted, 1.0, values) for name, values in shown.items()},
            "recorded": cells.recorded,
            "in_area": cells.in_area,
        }
    )
    share, problems = None, (*_cautions(estimate), *covariates.problems)
    if area is not None:
        share = _area_share(
            estimate, cells, table["chance_occupied"].to_numpy(), slope, surface, terms
        )
        if isinstance(share, Problem):
            share, problems = None, (*problems, share)
    return OccupancyMap(
        estimate,
        table.sort_values(["easting", "northing"], ignore_index=True),
        problems,
        area,
        share,
        covariates.names,
        surface.kernel.length_km,
    )


def _refusals(estimate: Recommended) -> tuple[Problem, ...]:
    if not estimate.visits.records.has_coordinates:
        message = (
            "These records name their sites but do not place them. A map needs a grid reference, "
            "or a latitude and longitude, on each record."
        )
        return (Problem("no_coordinates", message, fatal=True),)
    if estimate.cells_analysed > MOST_VISITED_CELLS:
        message = (
            f"{estimate.cells_analysed:,} {estimate.places} were visited, and a map takes at most "
            f"{MOST_VISITED_CELLS:,}. Use larger cells, or filter the records to a smaller area."
        )
        return (Problem("too_many_cells", message, fatal=True),)
    return estimate.refusals


def _cautions(estimate: Recommended) -> tuple[Problem, ...]:
    if estimate.solution is None or estimate.solution.whole_cells:
        return ()
    message = (
        f"Few of the {places(estimate.visits.cell_km)} within these cells were visited, so each "
        "chance is for the parts that recorders go to. For a whole cell it is higher."
    )
    return (Problem("visited_parts", message),)


def _matching_headline(
    after: LogOdds, sighted: NDArray[np.bool_], estimate: Recommended
) -> LogOdds:
    """Scale the odds in cells with only blank visits, so that the map adds up to the estimate."""
    assert estimate.occupancy is not None
    blank = np.flatnonzero(~sighted)
    missed = estimate.occupancy.value * len(sighted) - sighted.sum()
    of_blanks = LogOdds(after.mean[blank], after.sd[blank])

    def excess(shift: float) -> float:
        return of_blanks.chance(shift)[0].sum() - missed

    if excess(-_LARGEST_SHIFT) >= 0 or excess(_LARGEST_SHIFT) <= 0:
        # Other sightings have used up the estimate, yet no blank cell is certain to be empty.
        return after
    mean = after.mean.copy()
    mean[blank] += brentq(excess, -_LARGEST_SHIFT, _LARGEST_SHIFT, xtol=1e-8)
    return LogOdds(mean, after.sd)


def _area_share(
    estimate: Recommended,
    cells: MapCells,
    chance: Floats,
    slope: Floats,
    surface: Field,
    terms: Floats,
) -> Estimate | Problem:
    """The interval allows for each cell's luck, the fitted surface and the error in detection."""
    assert estimate.occupancy is not None
    analysed, inside = np.arange(len(chance)) < estimate.cells_analysed, cells.in_area
    visited, size = int((analysed & inside).sum()), int(inside.sum())
    if visited < max(FEWEST_SITES, FEWEST_AREA_VISITED * size):
        message = (
            f"There is no share for the whole area: only {visited:,} of its {size:,} "
            f"{estimate.places} had a usable visit, and it takes at least {FEWEST_SITES}, and "
            f"{FEWEST_AREA_VISITED:.0%} of them. Try larger cells or another area."
        )
        return Problem("area_barely_visited", message)

    def variance_of_count(among: NDArray[np.bool_]) -> float:
        unsure = among & ~cells.sighted
        luck = (chance * (1 - chance))[unsure].sum()
        km = cells.centres_m[unsure] / 1000
        return luck + surface.variance_of_sum(km, terms[unsure], slope[unsure])

    # What the estimate's variance holds beyond the surface's is error in detection, and that
    # scales every cell's chance alike.
    rest = (estimate.occupancy.se * analysed.sum()) ** 2 - variance_of_count(analysed)
    # A sighting is a fact, but in a visited cell it stands for others that were missed.
    exposed = chance[inside & (analysed | ~cells.sighted)].sum() / chance[analysed].sum()
    variance = variance_of_count(inside) + max(rest, 0) * exposed**2
    share = share_estimate(chance[inside].mean(), np.sqrt(variance) / size)
    if share.high - share.low > WIDEST_INTERVAL:
        message = (
            "There is no share for the whole area: so much of it is far from any visit that the "
            "species could be in very little of it, or in most."
        )
        return Problem("area_too_uncertain", message)
    floor = float(cells.sighted[inside].mean())
    return Estimate(share.value, share.se, max(share.low, floor), share.high)
