"""Detection histories in the wide layout that unmarked reads."""

import numpy as np
import pandas as pd

from occupancy_core.results import InputError

MAX_MATRIX_VALUES = 20_000_000
_VISIT_COVARIATES = ("other_species", "day_of_year")
_NOT_SITE_COVARIATES = {"y", "visit", "recorder", "start", "effort_stated", *_VISIT_COVARIATES}


def wide_histories(table: pd.DataFrame) -> pd.DataFrame:
    """One row per site and year from `Visits.for_species`, for unmarked's `formatWide`.

    The columns are `site`, `y.1` to `y.J`, the site covariates, then each visit covariate's 1 to J.
    """
    visit = table["visit"].to_numpy() - 1
    row = np.cumsum(visit == 0) - 1
    sites = table.loc[visit == 0, [name for name in table if name not in _NOT_SITE_COVARIATES]]
    sites = sites.reset_index(drop=True).dropna(axis="columns", how="all")
    width = int(visit.max(initial=0)) + 1
    if len(sites) * width > MAX_MATRIX_VALUES:
        raise InputError(
            f"A matrix of {len(sites):,} sites by {width:,} visits is past the limit of "
            f"{MAX_MATRIX_VALUES:,} values. Choose one year, or take the long table."
        )

    def spread(name: str) -> pd.DataFrame:
        values = np.full((len(sites), width), np.nan, dtype=np.float32)
        values[row, visit] = table[name]
        headers = [f"{name}.{number}" for number in range(1, width + 1)]
        return pd.DataFrame(values, columns=headers).astype("Int32")

    names = table.loc[visit == 0, "site"].astype("str").reset_index(drop=True)
    if table["year"].nunique() > 1:
        names += " " + sites["year"].astype("str")
    site_covariates = sites.drop(columns="site", errors="ignore")
    blocks = [names, spread("y"), site_covariates, *map(spread, _VISIT_COVARIATES)]
    return pd.concat(blocks, axis="columns")
