"""Prediction and evaluation against enumeration written out with SciPy's distributions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import occupancy_core as oc
from occupancy_core.models import compare
from occupancy_core.models.families import FAMILIES
from occupancy_core.simulation.surveys import Survey, simulate_survey

VARIANTS = [(name, kind) for name, f in FAMILIES.items() for kind in f.false_positive_kinds]


def enumerate_states(table, family, kind, values):
    """Sites x states: the joint probability of each state and the site's responses."""
    state = values["occupancy:(Intercept)"] + values["occupancy:x1"] * table.x1.to_numpy()
    link = values["detection:(Intercept)"] + values["detection:w1"] * table.w1.to_numpy()
    y, p, error = (
        table.y.to_numpy(),
        expit(link),
        values.get("false_positives:(Intercept)", -np.inf),
    )
    c = np.exp(error) if family == "count" else expit(error)
    also = c * (kind == "constant")
    chances = [1 - expit(state), expit(state)]
    if family == "bernoulli":
        given = [stats.bernoulli.pmf(y, q) for q in (c, p + also * (1 - p))]
    elif family == "count":
        given = [stats.poisson.pmf(y, table.duration * r) for r in (c, np.exp(link) + also)]
    elif family == "score":
        noise, species = (
            stats.norm.pdf(y, values[f"score_mean:{source}"], values[f"score_sd:{source}"])
            for source in ("noise", "species")
        )
        given = [noise, p * species + (1 - p) * noise]
    else:
        n = np.arange(101)[:, None]
        chances = stats.poisson.pmf(n, np.exp(state))
        given = stats.bernoulli.pmf(y, 1 - (1 - c) * (1 - p) ** n)
    chances, given = (
        pd.DataFrame(np.transpose(x)).groupby(table.site.values) for x in (chances, given)
    )
    return (chances.first() * given.prod()).to_numpy()


@pytest.mark.parametrize(("family", "kind"), VARIANTS)
def test_likelihood_states_and_criteria_match_enumeration(family, kind):
    survey = Survey(family, 40, 5, false_positives=kind, missing_share=0.15)
    table = simulate_survey(survey, seed=2).table.dropna()
    fit = oc.fit(table, "x1", "w1", family, "laplace", false_positives=kind)
    draws = fit.coefficient_draws(12)
    joint = np.array([enumerate_states(table, family, kind, row) for _, row in draws.iterrows()])
    likelihood = joint.sum(axis=2)
    log = np.log(likelihood)

    np.testing.assert_allclose(fit.pointwise_log_likelihood(12), log, atol=1e-7)
    occupied = 1 - (joint[:, :, 0] / likelihood).mean(axis=0)
    np.testing.assert_allclose(fit.states(12).occupied, occupied, atol=1e-7)
    found, lppd = fit.criteria(12), np.log(likelihood.mean(axis=0)).sum()
    assert found.lppd == pytest.approx(lppd)
    assert found.deviance == pytest.approx(-2 * log.sum(axis=1).mean())
    assert found.scoring_deviance == pytest.approx(-2 * np.log(likelihood.prod(axis=1).mean()))
    assert found.waic == pytest.approx(-2 * (lppd - log.var(axis=0, ddof=1).sum()))


def test_sampling_and_loo_match_integration_on_a_grid():
    table = simulate_survey(Survey(sites=30, visits=4), seed=1).table
    found = table.groupby("site").y.sum().to_numpy()[:, None, None]
    occupancy, p = np.meshgrid(*[np.linspace(0.0025, 0.9975, 200)] * 2)
    sites = occupancy * p**found * (1 - p) ** (4 - found) + (1 - occupancy) * (found == 0)
    whole = sites.prod(axis=0)
    left_out = whole.sum() / (whole / sites).sum(axis=(1, 2))

    fit = oc.fit(table, method="nuts", chains=2, draws=1500)
    assert fit.occupancy.value == pytest.approx(np.average(occupancy, weights=whole), abs=0.015)
    assert fit.detection.value == pytest.approx(np.average(p, weights=whole), abs=0.01)
    assert fit.criteria().loo == pytest.approx(-2 * np.log(left_out).sum(), abs=0.5)
    exported = fit.to_arviz()
    assert exported.log_likelihood.y.shape == (2, 1500, 30)
    assert exported.posterior["detection:(Intercept)"].mean() == pytest.approx(
        fit.coefficients.estimate[1]
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_true_model_replicates_its_data_and_passes_its_checks(family):
    table = simulate_survey(Survey(family, 300), seed=4).table
    fit = oc.fit(table, "x1", "w1", family, "laplace")
    for rows in (None, table.drop(columns="y")):
        assert fit.replicate(rows, count=40).mean().mean() == pytest.approx(
            table.y.mean(), rel=0.08
        )
    assert fit.check("site").passed
    assert fit.check("visit", "chi_squared").passed
    residuals = fit.residuals(draws=20)
    assert abs(residuals.occupancy.residual.mean()) < 0.02
    assert abs(residuals.detection.residual.mean()) < 0.05 * table.y.std()


@pytest.mark.parametrize("method", ["mle", "laplace"])
def test_a_check_by_recorder_finds_unequal_recorders(method):
    table = simulate_survey(Survey(sites=400, recorder_sd=1.5), seed=1).table
    assert fit_check(table, "w1", method).p_value < 0.025
    assert fit_check(table, "w1 + (1|recorder)", method).p_value > 0.025


def fit_check(table, detection, method):
    return oc.fit(table, "x1", detection, method=method).check("recorder", replicates=20)


def test_residuals_draw_the_state_given_the_data():
    table = simulate_survey(seed=1).table
    fit = oc.fit(table, "x1", "w1")
    residuals = fit.residuals(draws=200)
    drawn = residuals.occupancy.eval("fitted + residual").groupby(residuals.occupancy.site).mean()
    np.testing.assert_allclose(drawn, fit.states().occupied, atol=0.12)
    np.testing.assert_allclose(drawn[table.groupby("site").y.max() == 1], 1)
    assert len(residuals.detection) == round(5 * 200 * drawn.sum())


def test_new_rows_are_coded_like_the_fitted_ones():
    table = simulate_survey(Survey(sites=300, recorder_sd=1), seed=1).table
    table["soil"] = np.array(["clay", "peat", "sand"])[table.site % 3]
    fit = oc.fit(table, "poly(x1, 2) + soil", "scale(w1) + (1|recorder)")
    fit = pickle.loads(pickle.dumps(fit))
    one = table.iloc[[502]]
    assert fit.predict(one).occupancy[502] == pytest.approx(fit.predict().occupancy[100])
    known = fit.predict(one, "detection").loc[502]
    assert known.detection == pytest.approx(fit.predict(quantity="detection").detection[502])
    stranger = fit.predict(one.assign(recorder="new"), "detection").loc[502]
    assert stranger.high - stranger.low > 1.5 * (known.high - known.low)
    assert list(fit.effect("soil").value) == ["clay", "peat", "sand"]
    assert fit.effect("w1", "detection").detection.is_monotonic_decreasing
    with pytest.raises(oc.InputError, match="'chalk'"):
        fit.predict(one.assign(soil="chalk"))


@pytest.mark.parametrize("method", ["mle", "laplace"])
def test_models_are_compared_on_the_rows_that_all_can_use(method):
    table = simulate_survey(Survey(sites=300), seed=1).table
    table.loc[::7, "w1"] = np.nan
    fits = {
        "constant": oc.fit(table, method=method),
        "true": oc.fit(table, "x1", "w1", method=method),
    }
    ranking = compare(fits)
    assert list(ranking.model) == ["true", "constant"]
    assert set(ranking.visits) == {len(table.dropna())}
    if method == "mle":
        assert ranking.aic[1] == pytest.approx(oc.fit(table.dropna()).aic)
    with pytest.raises(oc.InputError, match="different data"):
        compare(fits | {"other": oc.fit(simulate_survey(seed=2).table, method=method)})
