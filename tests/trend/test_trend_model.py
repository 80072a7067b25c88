"""The mathematics, against enumeration and finite differences."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax

from occupancy_core.analysis.trends.model import CellYears, Likelihood, fit_years

YEARS = np.array([2001, 2002, 2005])


def simulate(cells, seed, shares=(0.5, 0.4, 0.3)):
    rng = np.random.default_rng(seed)
    recorded = rng.random((cells, 3)) < 0.7
    recorded[np.arange(cells), np.arange(cells) % 3] = True
    cell, year = np.nonzero(recorded)
    habitat = rng.normal(size=(cells, 1)) + rng.normal(0, 0.5, (cells, 3))
    occupied = habitat.argsort(axis=0).argsort(axis=0) < np.array(shares) * cells
    visits = rng.integers(1, 6, len(cell))
    finds = rng.binomial(visits, 0.4) * occupied[cell, year]
    return CellYears(cell, year, finds, visits, 1 - 0.6**visits, YEARS)


@pytest.fixture
def at():
    return Likelihood(simulate(12, seed=1), np.random.default_rng(2).normal(0, 0.7, 11))


def differences(function, point):
    steps = 1e-3 * np.eye(len(point))
    return np.array([(function(point + step) - function(point - step)) / 2e-3 for step in steps]).T


def test_the_likelihood_sums_over_every_quality_and_every_state(at):
    data, values, quality, total = at.data, at.parameters, np.linspace(-9, 9, 13), 0
    for cell, history in enumerate(data.history):
        rows = data.cell == cell
        prior = softmax(history @ values[4:-1] * quality / 9 + values[-1] * (quality / 9) ** 2)
        effort = np.log(data.visits[rows]) - np.log(data.visits[rows]).mean()
        chance = 0
        for weight, level in zip(prior, quality, strict=True):
            occupancy = expit(values[data.year[rows]] + values[3] * effort + level)
            for state in map(np.array, itertools.product([0, 1], repeat=rows.sum())):
                found = state * data.found_if_present[rows]
                observed = np.where(data.finds[rows] > 0, found, 1 - found)
                chance += weight * np.prod(np.where(state, occupancy, 1 - occupancy) * observed)
        total += np.log(chance)
    assert at.value == pytest.approx(total)


def test_derivatives_in_the_parameters(at):
    def slopes(part):
        return differences(lambda values: part(Likelihood(at.data, values)), at.parameters)

    gradient, information = at.derivatives()
    assert gradient == pytest.approx(slopes(lambda each: each.value), abs=1e-5)
    assert -information == pytest.approx(slopes(lambda each: each.derivatives()[0]), abs=1e-4)
    assert at.occupancy()[1] == pytest.approx(slopes(lambda each: each.occupancy()[0]), abs=1e-6)


def test_derivatives_in_detection(at):
    def gradient(found):
        data = replace(at.data, found_if_present=found)
        vars(data)["history"] = at.data.history
        return Likelihood(data, at.parameters).derivatives()[0]

    expected = differences(gradient, at.data.found_if_present)
    assert at.gradient_in_detection() == pytest.approx(expected, abs=1e-3)


def test_sensitivity_predicts_a_refit_with_other_detection():
    data = simulate(2000, seed=1)
    nudge = -0.02 * (data.year == 2)
    fit, refit = (
        fit_years(replace(data, found_if_present=data.found_if_present + step))
        for step in (0, nudge)
    )
    assert refit.occupancy - fit.occupancy == pytest.approx(fit.sensitivity @ nudge, abs=0.001)
    assert (fit.sensitivity @ nudge)[2] > 0.003


@pytest.mark.parametrize("shares", [(0.4, 0.4, 0.1), (0.1, 0.6, 0.1), (0.9, 0.8, 0.5), (0.3, 0, 0)])
def test_smoothing_keeps_a_real_crash_or_spike(shares):
    fit = fit_years(simulate(3000, seed=2, shares=shares))
    assert fit.converged
    assert fit.occupancy == pytest.approx(shares, abs=0.03)
