import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from occupancy_core.cli import commands


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(sheet, *options):
        sheet.to_csv("records.csv", index=False)
        arguments = ["estimate", "records.csv", "--species", "target species", *options]
        return CliRunner().invoke(commands, arguments, catch_exceptions=False).output

    return run


def test_prose_has_the_headline_checks_and_extras(run, sheet, result):
    text = " ".join(run(sheet, "--sensitivity", "--rehearse", "--seasons", "4").split())
    for part in (result.headline, result.verdict_sentence, "new question", "Over 4 rehearsals"):
        assert part in text
    assert all(check.message in text for check in result.checks)


def test_json_and_cells_match_the_library(run, sheet, result):
    answer = json.loads(run(sheet, "--json", "--cells", "cells.csv"))
    assert answer["occupancy"] == pytest.approx(vars(result.occupancy))
    assert answer["corrections"][-1]["occupancy"] == pytest.approx(result.occupancy.value)
    chances = pd.read_csv("cells.csv")["chance_occupied"]
    assert chances.to_numpy() == pytest.approx(result.cells["chance_occupied"])


def test_a_refusal_prints_its_reason_and_no_number(run, sheet):
    text = run(sheet[sheet["species"] == "Target species"], "--sensitivity")
    assert "all of one species" in text
    assert "%" not in text
