import numpy as np
import pandas as pd
import pytest

import occupancy_core as oc
from occupancy_core.simulation.county import TARGET
from occupancy_core.simulation.scheme import simulate_scheme


def first_and_last(**settings):
    scheme = simulate_scheme(years=2, **settings)
    visits = oc.build_visits(scheme.records).for_species(TARGET).merge(scheme.truth())
    return [year for _, year in visits.groupby("year")]


def test_the_truth_follows_the_line_and_every_find_is_in_an_occupied_square(small_scheme):
    assert small_scheme.true_occupancy().tolist() == pytest.approx(np.linspace(0.5, 0.25, 5))
    visits = oc.build_visits(small_scheme.records).for_species(TARGET).merge(small_scheme.truth())
    assert visits.query("y == 1")["occupied"].all()
    assert sorted(set(visits["year"])) == list(range(2017, 2022))


@pytest.mark.parametrize(("flux", "low", "high"), [(0, 0, 0), (0.3, 0.05, 0.2), (10, 0.35, 0.5)])
def test_flux_sets_how_many_squares_change(flux, low, high):
    truth = simulate_scheme(years=2, yearly_flux=flux).truth()["occupied"].to_numpy()
    assert low <= np.mean(np.not_equal(*truth.reshape(2, -1))) <= high


def test_recording_grows_by_the_factor_asked():
    first, last = first_and_last(effort_growth=6)
    assert len(last) / len(first) == pytest.approx(6, rel=0.15)
    assert set(first["recorder"]) < set(last["recorder"])


def test_detection_falls_as_lists_shorten():
    first, last = first_and_last(casual_share=1)
    assert last["other_species"].mean() < 0.4 * first["other_species"].mean()
    assert last.query("occupied")["y"].mean() < 0.5 * first.query("occupied")["y"].mean()


@pytest.mark.parametrize("way", [1, -1])
def test_effort_moves_to_better_or_poorer_habitat(way):
    first, last = first_and_last(effort_shift=way)
    assert way * (last["occupied"].mean() - first["occupied"].mean()) > 0.15


def test_the_seed_decides_everything():
    same, again, other = (simulate_scheme(years=2, seed=seed).records.table for seed in (4, 4, 5))
    pd.testing.assert_frame_equal(same, again)
    assert not same.equals(other)


@pytest.mark.parametrize(
    "setting", [{"years": 1}, {"years": 2.5}, {"effort_growth": 0}, {"casual_share": "half"}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(oc.InputError, match=next(iter(setting))):
        simulate_scheme(**setting)
