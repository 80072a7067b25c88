"""Estimates set against a known truth, season after season, and what they add up to."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd

from occupancy_core.results import Estimate, InputError, Progress

PLAIN, RECOMMENDED, TEXTBOOK = "Plain model", "Recommended", "Textbook recorder effect"
MOST_SEASONS = 5000


class Trial(NamedTuple):
    """One method on one season. `truth` is over the cells that the method analysed."""

    method: str
    estimate: Estimate | None
    truth: float
    county_truth: float = np.nan


def run_trials(
    play: Callable[[int], Iterable[Trial]], seasons: int, seed: int, progress: Progress | None
) -> pd.DataFrame:
    """One row per season and method. Seasons take the seeds from `seed` upwards."""
    if not (isinstance(seasons, Integral) and 2 <= seasons <= MOST_SEASONS):
        raise InputError(
            f"seasons must be a whole number from 2 to {MOST_SEASONS}, not {seasons!r}."
        )
    rows = []
    for season in range(seasons):
        for method, estimate, *truths in play(seed + season):
            numbers = (estimate.value, estimate.low, estimate.high) if estimate else (np.nan,) * 3
            rows.append((season, method, *numbers, *truths))
        if progress:
            progress((season + 1) / seasons)
    columns = ["season", "method", "estimate", "low", "high", "truth", "county_truth"]
    return pd.DataFrame(rows, columns=columns)


def score(trials: pd.DataFrame) -> pd.DataFrame:
    """One row per method. All but `answered` are over the seasons that gave an estimate."""
    truth, answered = trials["truth"], trials["estimate"].notna()
    covered = (trials["low"] <= truth + 1e-9) & (truth - 1e-9 <= trials["high"])
    by_method = trials.assign(
        error=trials["estimate"] - truth,
        squared=(trials["estimate"] - truth) ** 2,
        county_error=trials["estimate"] - trials["county_truth"],
        covered=covered.astype(float).where(answered),
        answered=answered,
    ).groupby("method", sort=False)
    columns = {
        "bias": by_method["error"].mean(),
        "bias_se": by_method["error"].sem(),
        "spread": by_method["error"].std(),
        "rms_error": by_method["squared"].mean() ** 0.5,
        "coverage": by_method["covered"].mean(),
        "county_bias": by_method["county_error"].mean(),
        "answered": by_method["answered"].mean(),
    }
    return pd.DataFrame(columns)
