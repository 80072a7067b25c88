import pandas as pd
import pytest

import occupancy_core as oc


@pytest.fixture(scope="session")
def season():
    return oc.simulate_season(oc.Scenario(skill_sd=1.1, reporting_rate=0.6), seed=3)


@pytest.fixture(scope="session")
def result(season):
    return oc.estimate(season.records, "Target species")


@pytest.fixture
def sheet(season):
    """The season as a user's spreadsheet, to be spoiled in various ways."""
    table = season.records.table
    columns = {
        "species": table["species"].astype(str),
        "date": table["time"].dt.strftime("%Y-%m-%d"),
        "gridref": season.records.grid.cell_names(table["easting"], table["northing"], 1),
        "recorder": table["recorder"].astype(str),
    }
    return pd.DataFrame(columns)
