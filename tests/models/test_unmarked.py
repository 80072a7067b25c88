"""Agreement with unmarked on every single-season reference case."""

import json

import numpy as np
import pandas as pd
import pytest

import occupancy_core as oc

OPTIONS = {
    "occu": {},
    "occuFP": {"false_positives": "unoccupied"},
    "occuCOP": {"family": "count"},
    "occuRN": {"family": "royle_nichols"},
}
CASES = [
    "occu_null_catbird",
    "occu_numeric_ovenbird",
    "occu_factor_blackpoll",
    "fp_ovenbird",
    "cop_mallard_visit_covs",
    "rn_ovenbird",
    "re_det_warbler",
    "re_det_county_excl_target",
]


def fit_case(shared, name, **options):
    folder = shared / "data/unmarked" / name
    expected = json.loads((folder / "expected.json").read_text())
    table = pd.read_csv(folder / "visits.csv").sample(frac=1, random_state=1)
    formulas = expected["formulas"]
    options |= OPTIONS[expected["model"]]
    return oc.fit(table, formulas["state"], formulas["det"], **options), expected


@pytest.mark.parametrize("name", CASES)
def test_estimates_errors_and_likelihood_agree(shared, name):
    fit, expected = fit_case(shared, name)
    reference = pd.DataFrame(expected["coefficients"])
    if per_visit := expected.get("per_visit_likelihood"):
        reference["estimate"], reference["se"] = per_visit["estimates"], per_visit["se"]
        expected |= per_visit
    ours = fit.coefficients.query("part != 'random'")
    np.testing.assert_allclose(ours.estimate, reference.estimate, atol=1e-4)
    np.testing.assert_allclose(ours.se, reference.se, rtol=2e-3)
    assert fit.log_likelihood == pytest.approx(expected["loglik"], abs=1e-5)
    assert fit.aic == pytest.approx(expected["AIC"], abs=1e-4)
    assert {problem.code for problem in fit.problems} <= {"recorder_effect"}


@pytest.mark.parametrize("name", CASES[-2:])
def test_random_effects_agree(shared, name):
    fit, expected = fit_case(shared, name)
    effect, sd = expected["random_effect"], fit.coefficients.iloc[-1]
    assert sd.estimate == pytest.approx(effect["sigma"], abs=1e-4)
    assert sd.se / sd.estimate == pytest.approx(effect["se_log_sigma"], rel=2e-3)
    modes = pd.DataFrame(effect["modes"])
    pd.testing.assert_frame_equal(fit.random_effects()[modes.columns], modes, atol=1e-3)


def test_predictions_and_states_agree(shared):
    fit, _ = fit_case(shared, "occu_numeric_ovenbird")
    expected = pd.read_csv(shared / "data/unmarked/occu_numeric_ovenbird/by_site.csv")
    ours = fit.predict().merge(fit.states())[["site", "occupancy", "se", "occupied"]]
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_the_abundance_cutoff_is_applied_and_named(shared):
    fit, expected = fit_case(shared, "rn_ovenbird")
    assert fit.occupancy.value == pytest.approx(expected["mean_occupancy"], abs=1e-5)
    cut, _ = fit_case(shared, "rn_ovenbird", max_abundance=10)
    assert cut.log_likelihood == pytest.approx(expected["loglik_by_K"]["10"], abs=1e-5)
    assert [problem.code for problem in cut.problems] == ["abundance_cutoff"]


def test_a_boundary_is_named_and_gives_no_occupancy(shared):
    fit, expected = fit_case(shared, "boundary_vireo")
    assert fit.occupancy is None
    assert [problem.code for problem in fit.problems] == ["boundary"]
    assert fit.log_likelihood == pytest.approx(expected["boundary"]["loglik_supremum"], abs=1e-7)
    state, detection = fit.coefficients.itertuples()
    assert np.isnan(state.estimate)
    assert detection.estimate == pytest.approx(expected["coefficients"][1]["estimate"], abs=1e-4)
    assert detection.se == pytest.approx(expected["coefficients"][1]["se"], rel=1e-3)
