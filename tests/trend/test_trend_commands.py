import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import occupancy_core as oc
from occupancy_core.cli import commands
from occupancy_core.simulation.county import TARGET


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).stdout


def test_trend_says_and_saves_what_the_library_gives(small_scheme, scheme_file, tmp_path):
    expected, saved = oc.trend(small_scheme.records, TARGET).over(2018), tmp_path / "years.csv"
    words = run("trend", scheme_file, "--species", TARGET, "--from", 2018, "--output", saved)
    assert expected.headline in words and expected.verdict_sentence in words
    pd.testing.assert_frame_equal(pd.read_csv(saved), expected.by_year)


def test_trend_as_json_with_the_dynamic_model(scheme_file):
    answer = json.loads(run("trend", scheme_file, "--species", TARGET, "--dynamic", "--json"))
    assert answer["direction"] == "decline"
    assert answer["dynamic"]["extinction"]["value"] > answer["dynamic"]["colonisation"]["value"]


def test_a_refused_trend_prints_its_reason_and_no_table(scheme_file):
    words = run("trend", scheme_file, "--species", TARGET, "--years", 2018, "--dynamic")
    assert words.strip().endswith("A trend needs at least two.")


def test_species_prints_and_saves_every_species(scheme_file, tmp_path):
    words = run("species", scheme_file, "--year", 2020, "--output", tmp_path / "all.csv")
    saved = pd.read_csv(tmp_path / "all.csv").set_index("species")
    assert saved.loc[TARGET, "trend"] == "decline" and set(saved["year"]) == {2020}
    assert all(name in words for name in saved.index) and "1 clear decline" in words
    with pytest.raises(oc.InputError, match="no such folder"):
        run("species", scheme_file, "--output", tmp_path / "missing" / "all.csv")
