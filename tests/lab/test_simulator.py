import numpy as np
import pandas as pd
import pytest

import occupancy_core as oc
from occupancy_core.simulation.county import TARGET
from occupancy_core.simulation.fieldwork import Fieldwork
from occupancy_core.simulation.outcomes import play_out


def batch(**settings):
    scenario = oc.Scenario(**settings)
    fieldwork = Fieldwork(scenario.layout(), seasons=40, seed=3)
    return fieldwork, play_out(fieldwork, scenario)


def test_plain_county_follows_its_description():
    season = oc.simulate_season(oc.Scenario(), seed=4)
    table = season.records.table
    trips = table.groupby(["recorder", table["time"].dt.date], observed=True)
    assert season.true_occupancy() == 346 / 1152
    assert trips.ngroups == len(season.fieldwork.trips)
    assert trips[["easting", "northing"]].nunique().eq(1).all(axis=None)
    assert trips["species"].nunique().equals(trips.size())
    assert (trips["time"].max() - trips["time"].min()).max() <= pd.Timedelta(hours=3)
    assert table["time"].dt.hour.between(6, 15).all()
    assert season.true_occupancy_in(table[table["species"] == TARGET]) == 1


@pytest.mark.parametrize("cell_km", [1, 2, 3, 4, 5, 6, 7])
def test_a_coarse_cell_is_occupied_if_any_square_is(cell_km):
    season = oc.simulate_season(seed=2)
    squares, side = season.truth(), 1000 * cell_km
    cells = squares.groupby([squares["northing"] // side, squares["easting"] // side])
    assert season.truth(cell_km)["occupied"].tolist() == cells["occupied"].any().tolist()


def test_a_lever_leaves_the_other_luck_alone():
    plain = oc.simulate_season(seed=5).records.table
    silent = oc.simulate_season(oc.Scenario(reporting_rate=0.3), seed=5).records.table
    columns = ["species", "time", "easting", "northing", "recorder"]
    assert len(silent[columns].merge(plain[columns])) == len(silent) < 0.4 * len(plain)
    assert (silent["species"] == TARGET).sum() == (plain["species"] == TARGET).sum()


@pytest.mark.parametrize("skill_sd", [0, 1.1, 3])
def test_mean_detection_holds_whatever_the_skill(skill_sd):
    fieldwork, outcomes = batch(skill_sd=skill_sd, occupancy=1)
    assert outcomes.found[fieldwork.in_occupied_square].mean() == pytest.approx(0.35, abs=0.006)


def test_loyalty_is_the_share_of_trips_that_keep_their_recorder():
    fieldwork, outcomes = batch(loyalty=0.4)
    trips = fieldwork.trips
    assert (outcomes.recorder == trips.recorder).mean() == pytest.approx(0.4 + 0.6 / 70, abs=0.01)
    counts = np.bincount(70 * trips.season + outcomes.recorder)
    assert counts.tolist() == fieldwork.trip_counts.ravel().tolist()


def test_further_levers_do_what_they_say():
    fieldwork, outcomes = batch(misidentification=0.05)
    assert outcomes.found[~fieldwork.in_occupied_square].mean() == pytest.approx(0.05, abs=0.004)
    fieldwork, outcomes = batch(late_arrival=0.5)
    assert fieldwork.trips.day[outcomes.found].min() == 45
    fieldwork, outcomes = batch(turnover=1)
    assert outcomes.found[fieldwork.in_occupied_square].mean() == pytest.approx(0.175, abs=0.015)
    assert batch(site_preference=1)[0].in_occupied_square.mean() > 0.5


@pytest.mark.parametrize(
    "settings",
    [{"loyalty": 1.5}, {"recorders": 2.5}, {"detection": float("nan")}, {"skill_sd": "high"}],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(oc.InputError, match=next(iter(settings))):
        oc.Scenario(**settings)


def test_a_downloaded_season_reads_back_the_same():
    records = oc.simulate_season(seed=6).records
    ours, theirs = (
        oc.build_visits(source, window_hours=3).for_species(TARGET)
        for source in (records, oc.read_records(records.to_csv()))
    )
    assert ours[["site", "y"]].to_numpy().tolist() == theirs[["site", "y"]].to_numpy().tolist()
