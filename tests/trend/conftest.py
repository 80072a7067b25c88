import numpy as np
import pandas as pd
import pytest

import occupancy_core as oc
from occupancy_core.simulation.scheme import simulate_scheme


@pytest.fixture(scope="session")
def small_scheme():
    """Five years of a small county, with a steep fall."""
    scenario = oc.Scenario(width_km=24, height_km=12, recorders=20, occupancy=0.5, species_pool=8)
    return simulate_scheme(scenario, years=5, final_occupancy=0.25, seed=3)


@pytest.fixture(scope="session")
def rebuilt():
    """Records from an edited record table."""

    def rebuild(table):
        columns = {name: np.asarray(table[name]) for name in ("time", "easting", "northing")}
        names = {name: pd.Categorical(table[name]) for name in ("species", "recorder")}
        return oc.Records.from_columns(**columns, **names, name="Edited")

    return rebuild


@pytest.fixture(scope="session")
def scheme_file(small_scheme, tmp_path_factory):
    path = tmp_path_factory.mktemp("scheme") / "scheme.csv"
    path.write_bytes(small_scheme.records.to_csv())
    return path
