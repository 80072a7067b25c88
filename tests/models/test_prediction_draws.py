import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import occupancy_core as oc


def test_draws_of_a_prediction_follow_the_coefficients():
    fit = oc.fit(oc.simulate_survey(seed=2).table, occupancy="x1")
    intercept, slope = fit.coefficients["estimate"][:2]
    draws = fit.predict_draws(pd.DataFrame({"x1": [-1, 0, 2]}), draws=4000)
    expected = expit(intercept + slope * np.array([-1, 0, 2]))
    assert np.median(draws, axis=0) == pytest.approx(expected, abs=0.005)
