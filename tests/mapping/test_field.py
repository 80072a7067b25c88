import numpy as np
import pytest
from scipy.special import expit

from occupancy_core.analysis.maps import field as map_field
from occupancy_core.analysis.maps.field import fit_field, place_knots


def lattice(side):
    return np.indices((side, side)).reshape(2, -1).T.astype(float)


def fit(km, found, chance_found):
    return fit_field(km, np.ones((len(km), 1)), np.array([2.5]), found, chance_found)


@pytest.fixture(scope="module")
def small():
    km, rng = lattice(4), np.random.default_rng(3)
    chance_found = rng.uniform(0.4, 0.9, len(km))
    found = (km[:, 0] < 2) & (rng.random(len(km)) < chance_found)
    return km, found, chance_found, fit(km, found, chance_found)


def test_chances_match_the_exact_posterior_by_importance_sampling(small):
    km, found, chance_found, field = small
    places = np.vstack([km, [[1.5, 1.5], [6, 1], [40, 40]]])
    distance = np.linalg.norm(places[:, None] - places, axis=2) * 3**0.5 / field.kernel.length_km
    covariance = 2.5**2 + field.sd**2 * (1 + distance) * np.exp(-distance)
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(len(places)), covariance, 200_000)
    chance = expit(draws)
    of_find = chance[:, : len(km)] * chance_found
    weight = np.where(found, of_find, 1 - of_find).prod(axis=1)

    ours = field.predict(places, np.ones((len(places), 1))).chance()[0]
    assert ours == pytest.approx(weight @ chance / weight.sum(), abs=0.05)
    assert 0 < np.log(weight.mean()) - field.log_evidence < 0.6, "a close lower bound"


def test_the_variance_of_one_cell_is_that_of_its_prediction(small):
    field, term = small[-1], np.ones((1, 1))
    for place in np.array([[[1.0, 2.0]], [[9.0, 0.0]], [[500.0, 0.0]]]):
        variance = field.variance_of_sum(place, term, np.ones(1))
        assert variance == pytest.approx(field.predict(place, term).sd[0] ** 2, rel=1e-3)


def test_a_sample_of_cells_stands_for_a_large_area(small, monkeypatch):
    km = lattice(45) / 4
    arguments = km, np.ones((len(km), 1)), np.random.default_rng(0).random(len(km))
    sampled = small[-1].variance_of_sum(*arguments)
    monkeypatch.setattr(map_field, "_SAMPLED_CELLS", len(km))
    assert sampled == pytest.approx(small[-1].variance_of_sum(*arguments), rel=0.1)


def test_a_stray_record_costs_one_knot():
    knots = place_knots(np.vstack([lattice(30), [[900, 900]]]), 60)
    assert len(np.unique(knots, axis=0)) == 60
    assert (knots.max(axis=1) < 30).sum() == 59


def test_cells_in_a_single_line_can_be_fitted():
    km = np.column_stack([np.arange(40.0), np.zeros(40)])
    chance = fit(km, km[:, 0] < 12, np.full(40, 0.9)).fitted.chance()[0]
    assert chance[:8].min() > 0.7 > 0.2 > chance[20:].max()
