"""Simulated trips cut straight into visits, for many seasons at once.

This gives what `build_visits` gives on each season's records, without writing the records out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from occupancy_core.simulation.fieldwork import Fieldwork
from occupancy_core.simulation.outcomes import Outcomes
from occupancy_core.visits.keys import pack, run_starts


@dataclass(frozen=True)
class CutVisits:
    """One entry per visit, by site and then by time. A site is season x cells + cell."""

    site: NDArray[np.int64]
    detected: NDArray[np.bool_]
    shape: tuple[int, int]

    def per_site(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Seasons x cells of visits, and of visits with a detection."""
        visits, detections = (
            np.bincount(site, minlength=self.shape[0] * self.shape[1]).reshape(self.shape)
            for site in (self.site, np.compress(self.detected, self.site))
        )
        return visits, detections


def trip_sites(fieldwork: Fieldwork, cells: NDArray[np.intp]) -> NDArray[np.int64]:
    """The site of each trip, given the cell of each square."""
    trips = fieldwork.trips
    return pack([(trips.season, fieldwork.seasons), (cells[trips.square], cells[-1] + 1)])


def cut_visits(
    fieldwork: Fieldwork,
    outcomes: Outcomes,
    cells: NDArray[np.intp],
    window_hours: float,
    by_recorder: bool,
) -> CutVisits:
    scenario = fieldwork.scenario
    windows = int(scenario.season_hours // window_hours) + 1
    recorders = scenario.recorders if by_recorder else 1
    visible = outcomes.listed_others | outcomes.found
    # A key holds site, window, recorder and, last, a bit that sorts a visit's detections first.
    per_window = 2 * recorders
    trip_key = trip_sites(fieldwork, cells) * (windows * per_window)
    if by_recorder:
        trip_key += 2 * outcomes.recorder
    start_hours = _first_midnight(fieldwork, visible)

    def keys_at(trip: NDArray[np.intp] | slice, hours: NDArray[np.number]) -> NDArray[np.int64]:
        if start_hours is not None:
            hours = hours - start_hours[trip]
        keys = (hours / window_hours).astype(np.int64)
        keys *= per_window
        keys += trip_key[trip]
        return keys

    if window_hours % 24 == 0:
        # No trip crosses midnight, so none is split and the records' times do not matter.
        keys = _where(visible, keys_at(slice(None), 24 * fieldwork.trips.day) + ~outcomes.found)
    else:
        others = fieldwork.busy_hours if window_hours % 1 == 0 else fieldwork.other_records()
        finds = np.flatnonzero(outcomes.found)
        blanks = _where(outcomes.listed_others[others.trip], keys_at(others.trip, others.hours))
        blanks += 1
        keys = np.concatenate([blanks, keys_at(finds, fieldwork.find_hours[finds])])
    keys.sort()
    keys = keys[run_starts(keys >> 1)]
    shape = (fieldwork.seasons, int(cells[-1]) + 1)
    return CutVisits(keys // (windows * per_window), keys & 1 == 0, shape)


def _where(keep: NDArray[np.bool_], keys: NDArray[np.int64]) -> NDArray[np.int64]:
    return keys if keep.all() else np.compress(keep, keys)


def _first_midnight(fieldwork: Fieldwork, visible: NDArray[np.bool_]) -> NDArray[np.intp] | None:
    """For each trip, the hour at which its season's first day with a record began.

    None in the usual case, where that is the first day of every season.
    """
    trips, first_day = fieldwork.trips, np.full(fieldwork.seasons, fieldwork.scenario.season_days)
    if len(np.unique(np.compress(visible & (trips.day == 0), trips.season))) == fieldwork.seasons:
        return None
    np.minimum.at(first_day, trips.season[visible], trips.day[visible])
    return 24 * first_day[trips.season]
