import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import occupancy_core as oc


@pytest.fixture(scope="module")
def table():
    """Five years, of which 2022 was never surveyed and the others only partly."""
    random = np.random.default_rng(1)
    elev, occupied, frames = random.normal(size=200), random.random(200) < 0.4, []
    for year, rain in zip(range(2020, 2025), (0, 1, 0.5, -1, 2), strict=True):
        site = np.flatnonzero(random.random(200) < 0.8 * (year != 2022)).repeat(3)
        y = occupied[site] & (random.random(len(site)) < 0.5)
        frames.append(
            pd.DataFrame({"site": site, "year": year, "y": y, "elev": elev[site], "rain": rain})
        )
        occupied = random.random(200) < np.where(occupied, 0.7, expit(elev - 1))
    return pd.concat(frames, ignore_index=True)


def test_agrees_with_unmarked(shared):
    folder = shared / "data/unmarked/colext_blackpoll"
    expected = json.loads((folder / "expected.json").read_text())
    table = pd.read_csv(folder / "visits.csv").sample(frac=1, random_state=1)
    fit = oc.fit_dynamic(table, "elev", "elev", "elev", "day + tod")
    reference, by_season = (
        pd.DataFrame(expected["coefficients"]),
        pd.DataFrame(expected["by_season"]),
    )
    np.testing.assert_allclose(fit.coefficients.estimate, reference.estimate, atol=1e-4)
    np.testing.assert_allclose(fit.coefficients.se, reference.se, rtol=1e-3)
    assert fit.aic == pytest.approx(expected["AIC"], abs=1e-5)
    np.testing.assert_allclose(fit.by_season[by_season.columns], by_season, atol=1e-5)
    np.testing.assert_allclose(fit.by_site, pd.read_csv(folder / "by_site.csv"), atol=1e-5)


def test_likelihood_and_states_match_enumeration_of_every_path(table):
    fit = oc.fit_dynamic(table, colonisation="elev", extinction="scale(year)")
    first, gain, slope, loss, drift, p = fit.coefficients.estimate
    paths = np.array(list(itertools.product((0, 1), repeat=5)))
    years = np.arange(4.0).repeat(table.site.nunique())
    lost = expit(loss + drift * (np.arange(4) - 1.5) / years.std(ddof=1))
    total, smoothed = 0, []
    for _, visits in table.groupby("site"):
        moves = np.where(paths[:, :-1], 1 - lost, expit(gain + slope * visits.elev.iloc[0]))
        chances = np.column_stack([np.full(32, expit(first)), moves])
        found = paths[:, visits.year - 2020] * expit(p)
        joint = np.where(paths, chances, 1 - chances).prod(axis=1)
        joint *= np.where(visits.y, found, 1 - found).prod(axis=1)
        total += np.log(joint.sum())
        smoothed += list(joint @ paths / joint.sum())
    assert fit.log_likelihood == pytest.approx(total)
    np.testing.assert_allclose(fit.by_site.smoothed, smoothed, atol=1e-9)
    assert fit.by_season.sites_visited[2] == 0
    assert fit.extinction.low < 0.3 < fit.extinction.high


def test_labelled_seasons_go_by_their_numbers(table):
    numbered = table.assign(season=table.year.rank(method="dense") + 7)
    labelled = numbered.assign(season=[f"S{season:.0f}" for season in numbered.season])
    fit = oc.fit_dynamic(labelled, colonisation="rain")
    assert list(fit.by_season.season) == ["S8", "S9", "S10", "S11"]
    assert fit.aic == pytest.approx(oc.fit_dynamic(numbered, colonisation="rain").aic)


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"year": 2020}, {}, "at least two"),
        ({"year": lambda t: t.year * 1000}, {}, "limit"),
        ({"season": lambda t: np.where(t.year > 2021, "autumn", "spring")}, {}, "order"),
        ({"season": lambda t: t.index % 2}, {}, "recurs"),
        ({}, {"colonisation": "rain"}, "'rain' changes between seasons"),
        ({}, {"detection": "(1|site)"}, "covariates and factors only"),
    ],
)
def test_bad_input_is_named(table, columns, options, words):
    with pytest.raises(oc.InputError, match=words):
        oc.fit_dynamic(table.assign(**columns), **options)


def test_one_visit_a_season_gives_no_number(table):
    fit = oc.fit_dynamic(table.drop_duplicates(["site", "year"]))
    assert (fit.occupancy, fit.problems[0].code) == (None, "single_visits")
