"""Both stages against enumeration, finite differences and planted effects."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, softmax
from scipy.stats import binom

from occupancy_core.analysis.estimation.conditional import ConditionalLikelihood
from occupancy_core.analysis.estimation.detection import learn_detection
from occupancy_core.analysis.estimation.missed_cells import OccupancyModel
from occupancy_core.analysis.estimation.trust import dispersion


def slope(function, values, step=1e-5):
    shifts = step * np.eye(len(values))
    return np.array([(function(values + s) - function(values - s)) / (2 * step) for s in shifts])


@pytest.fixture
def tiny():
    rng = np.random.default_rng(1)
    site = np.array([0, 0, 0, 0, 4, 4, 7, 7, 7])
    recorder = np.array([0, 0, 1, 3, 1, 2, 0, 2, 2])
    y = np.array([1, 0, 1, 0, 0, 1, 1, 1, 0])
    terms = np.column_stack([np.ones(9), rng.normal(size=9)])
    return site, ConditionalLikelihood(site, y, terms, recorder, 3), rng.normal(size=5)


def test_conditional_likelihood_is_each_historys_share_of_those_with_a_find(tiny):
    site, likelihood, values = tiny
    chance = expit(likelihood.terms @ values[:2] + np.append(values[2:], 0)[likelihood.recorder])
    expected = 0
    for here in (site == code for code in np.unique(site)):
        p = chance[here]
        every = {h: np.where(h, p, 1 - p).prod() for h in product([0, 1], repeat=len(p)) if any(h)}
        expected += np.log(every[tuple(likelihood.y[here])] / sum(every.values()))
    assert likelihood(values, likelihood.y) == pytest.approx(expected)


def test_conditional_derivatives_match_differences(tiny):
    _, likelihood, values = tiny
    y = likelihood.y
    gradient, curvature = likelihood.derivatives(values, y)
    assert gradient == pytest.approx(slope(lambda v: likelihood(v, y), values), abs=1e-6)
    hessian = slope(lambda v: likelihood.derivatives(v, y)[0], values)
    covariance = np.linalg.inv(np.eye(5) - hessian)
    curvature = curvature.with_prior(np.ones(5))
    assert curvature.solve(np.eye(5)) == pytest.approx(covariance, abs=1e-3)
    assert curvature.variances() == pytest.approx(covariance.diagonal(), rel=0.03)


def test_doubt_shift_is_the_effect_of_averaging_over_each_recorders_skill(tiny):
    _, likelihood, values = tiny
    doubt = np.array([1e-4, 2e-4, 3e-4])

    def gradient(shift, finds=likelihood.y):
        return likelihood.derivatives(values + shift, finds)[0]

    steps = np.diag([0, 0, *np.sqrt(doubt)])[2:]
    averaged = sum((gradient(step) + gradient(-step)) / 2 - gradient(0) for step in steps)
    shifted = gradient(0, likelihood.y - likelihood.doubt_shift(values, doubt)) - gradient(0)
    assert shifted == pytest.approx(averaged, rel=0.01)


def nested_model(unvisited):
    rng = np.random.default_rng(2)
    terms = np.array([np.ones(5), [0, 1, 0, 2, 0.5], rng.normal(size=5)])
    cell = np.arange(5) if unvisited is None else np.array([0, 0, 1, 1, 1])
    return OccupancyModel(np.arange(5) == 3, rng.uniform(0.2, 0.9, 5), terms, cell, unvisited)


@pytest.mark.parametrize("unvisited", [None, np.array([2.0, 1.0])])
def test_occupancy_derivatives_match_differences(unvisited):
    model, values = nested_model(unvisited), np.array([-0.7, 0.3, -0.2, 1.2])
    _, gradient, information = model.derivatives(values)
    assert gradient == pytest.approx(slope(lambda v: model.derivatives(v)[0], values), abs=1e-6)
    assert information == pytest.approx(-slope(lambda v: model.derivatives(v)[1], values), abs=1e-6)


def test_a_blank_cells_chances_match_enumeration_of_its_squares():
    model, values = nested_model(np.array([2.0, 1.0])), np.array([-0.7, 0.3, 0.0, 1.2])
    effects = np.linspace(-7, 7, 701)
    # Two visited squares, and two unvisited ones like the least visited.
    occupancy = expit(-0.7 + 0.3 * np.array([0, 1, 0, 0]) + 1.2 * effects[:, None])
    missed = 1 - np.append(model.chance_found[:2], [0, 0])
    states = np.array(list(product([0, 1], repeat=4)))
    weights = softmax(-(effects**2) / 2)
    prior = np.array([weights @ np.where(s, occupancy, 1 - occupancy).prod(axis=1) for s in states])
    blank = prior * (missed**states).prod(axis=1)
    assert model.chance_occupied(values) == pytest.approx([1 - blank[0] / blank.sum(), 1], abs=1e-4)
    found = 1 - blank[1:].sum() / prior[1:].sum()
    assert model.chance_found_in_cells(values)[0] == pytest.approx(found, abs=1e-4)


def planted(logits, sites=1500, visits=4, seed=1):
    """Every site is occupied, and `logits` gives each visit's log odds of a find."""
    rng, count = np.random.default_rng(seed), sites * visits
    table = pd.DataFrame(
        {
            "site": pd.Categorical(np.repeat(np.arange(sites), visits)),
            "year": 2020,
            "recorder": pd.Categorical(rng.integers(40, size=count)),
            "other_species": rng.integers(1, 15, count),
            "day_of_year": rng.integers(100, 250, count),
        }
    )
    table["chance"] = expit(logits(table, rng))
    return table.assign(y=(rng.random(count) < table["chance"]).astype(int))


def test_without_allowances_detection_is_the_truncated_binomials():
    detection = learn_detection(planted(lambda table, rng: -1.0), allow_for=())
    finds = detection.detections[detection.detected]
    best = minimize_scalar(
        lambda p: -(binom.logpmf(finds, 4, p) - binom.logsf(0, 4, p)).sum(), bounds=(0.01, 0.99)
    ).x
    assert detection.per_visit == pytest.approx(best, abs=1e-3)
    assert detection.chance_found == pytest.approx(binom.sf(0, 4, best), abs=1e-3)


@pytest.mark.parametrize(
    ("allowance", "logits"),
    [
        ("recorder", lambda t, rng: rng.normal(-1, 1, 40)[t["recorder"].cat.codes]),
        ("list length", lambda t, rng: np.log(t["other_species"]) - 2.5),
        ("time of year", lambda t, rng: 0.5 - ((t["day_of_year"] - 160) / 35) ** 2),
    ],
)
def test_a_planted_effect_is_recovered_and_no_other_is_invented(allowance, logits):
    table = planted(logits).sample(frac=1, random_state=1)
    detection = learn_detection(table)
    assert np.abs(detection.per_visit - table["chance"]).mean() < 0.035
    assert max(detection.spreads, key=detection.spreads.get) == allowance
    assert sorted(detection.spreads.values())[1] < 0.3


def test_the_stated_error_of_detection_matches_its_scatter():
    fits = [
        learn_detection(planted(lambda table, rng: -1.0, sites=300, seed=seed), allow_for=())
        for seed in range(120)
    ]
    stated = np.mean([fit.covariance_of(np.ones((1, 300)))[0, 0] for fit in fits]) ** 0.5
    assert stated == pytest.approx(np.std([fit.chance_found.sum() for fit in fits]), rel=0.2)


def test_the_fit_check_sees_uneven_sites_and_passes_even_ones():
    even = dispersion(learn_detection(planted(lambda table, rng: -1.0, 300, 8)))
    uneven = planted(lambda t, rng: rng.normal(-1, 1.2, 300)[t["site"].cat.codes], 300, 8)
    assert even.ratio == pytest.approx(1, abs=0.2)
    assert even.p_value > 0.05
    assert dispersion(learn_detection(uneven)).p_value < 0.001
