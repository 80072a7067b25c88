import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import occupancy_core as oc
from occupancy_core.cli import commands


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = oc.simulate_survey(seed=1).table.rename(columns={"x1": "tree cover"})
    table.to_csv("visits.csv", index=False)
    return table


def run(*arguments):
    return (
        CliRunner()
        .invoke(commands, ["fit", "visits.csv", *arguments], catch_exceptions=False)
        .stdout
    )


def test_the_best_model_is_reported_and_saved_as_the_library_gives_it(table):
    pd.DataFrame({"tree cover": [0, 2]}).to_csv("new.csv", index=False)
    found = json.loads(
        run(
            *("--occupancy", "1", "--occupancy", "`tree cover`", "--detection", "w1", "--json"),
            *("--check", "visit", "--output", "terms.csv", "--residuals", "residuals.csv"),
            *("--sites", "sites.csv", "--new-sites", "new.csv"),
        )
    )
    fit = oc.fit(table, "`tree cover`", "w1")
    assert found["occupancy"]["value"] == pytest.approx(fit.occupancy.value)
    assert found["comparison"][0]["aic"] == pytest.approx(fit.aic)
    assert 0 < found["checks"]["visit"] < 1
    assert list(pd.read_csv("terms.csv").estimate) == pytest.approx(list(fit.coefficients.estimate))
    assert list(pd.read_csv("sites.csv").occupancy) == pytest.approx(
        list(fit.predict(pd.read_csv("new.csv")).occupancy)
    )
    assert set(pd.read_csv("residuals.csv").part) == {"occupancy", "detection"}


def test_priors_are_read_and_a_posterior_is_evaluated(table):
    words = run("--method", "laplace", "--prior", "occupancy = normal(0, 0.001)")
    assert "Occupancy: 0.500" in words
    assert "LOO" in words
    with pytest.raises(oc.InputError, match="cannot be read"):
        run("--method", "laplace", "--prior", "occupancy=print(1)")


def test_no_answer_is_valid_json_with_the_reason(table):
    table.query("visit == 1").assign(season=lambda t: t.site % 2).to_csv("visits.csv", index=False)
    for options in ((), ("--colonisation", "1")):
        found = json.loads(run("--json", *options), parse_constant=pytest.fail)
        assert (found["occupancy"], found["problems"][0]["code"]) == (None, "single_visits")
