import numpy as np
import pytest
from scipy.spatial.distance import pdist

import occupancy_core as oc


def test_one_setting_leaves_the_others_luck_alone():
    whole = oc.simulate_survey(seed=1)
    gappy = oc.simulate_survey(oc.Survey(missing_share=0.3), seed=1).table
    assert gappy.y.isna().mean() == pytest.approx(0.3, abs=0.05)
    assert gappy.dropna().equals(whole.table[gappy.y.notna()])
    assert (whole.table.groupby("site").y.max().to_numpy() <= whole.sites.state).all()


def test_the_field_has_the_stated_sd_and_length():
    squares, expected = [], []
    for seed in range(20):
        sites = oc.simulate_survey(
            oc.Survey(sites=100, spatial_sd=2, spatial_length_km=5), seed
        ).sites
        reach = np.sqrt(3) * pdist(sites[["easting", "northing"]]) / 5000
        squares += list(pdist(sites[["field"]], "sqeuclidean")[reach < 3])
        expected += list(8 * (1 - (1 + reach) * np.exp(-reach))[reach < 3])
    assert np.mean(squares) == pytest.approx(np.mean(expected), rel=0.1)


@pytest.mark.parametrize(
    "settings", [{"occupancy": 1.2}, {"detection": 2}, {"sites": 10**8}, {"visit_sd": np.nan}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(oc.InputError, match="In a survey"):
        oc.Survey(**settings)
