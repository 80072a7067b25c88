"""One simulated season, against the figures that R gave for it."""

import json
from pathlib import Path

import pandas as pd
import pytest

import occupancy_core as oc

FOLDER = Path(__file__).parents[1] / "records" / "county"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
CASES = EXPECTED["windows"] | EXPECTED["cell_sizes"]


@pytest.fixture(scope="module")
def records():
    return oc.read_records(FOLDER / "records.csv.gz")


def test_totals(records):
    assert len(records.table) == EXPECTED["records"]
    assert records.species_counts["Target species"] == EXPECTED["target_records"]
    assert len(oc.build_visits(records, 1, by_list=True).table) == EXPECTED["trips"]


@pytest.mark.parametrize("name", CASES)
def test_counts_and_estimates(records, name):
    case = CASES[name]
    visits = oc.build_visits(records, case["window_hours"], case["cell_km"], case["by_recorder"])
    table = visits.for_species("Target species")
    seen = table.groupby("site")["y"].max()
    counts = len(seen), len(table), table["y"].sum(), seen.sum()
    assert counts == tuple(case[key] for key in ("sites", "visits", "detections", "sites_detected"))
    assert seen.mean() == pytest.approx(case["naive"])

    truth = pd.read_csv(FOLDER / "truth.csv.gz")
    cells = records.grid.cell_names(truth["easting"], truth["northing"], case["cell_km"])
    occupied = truth["occupied"].groupby(cells).max()
    assert occupied[seen.index].mean() == pytest.approx(case["true_psi_visited"])

    fit = oc.fit(table)
    if not case["identifiable"]:
        assert fit.occupancy is None
        assert [problem.code for problem in visits.problems] == ["no_repeat_visits"]
        return
    found = (
        fit.occupancy.value,
        fit.detection.value,
        fit.occupancy.se,
        fit.detection.se,
        fit.log_likelihood,
    )
    assert found == pytest.approx(
        [case[key] for key in ("psi", "p", "se_psi", "se_p", "loglik")], abs=1e-4
    )
