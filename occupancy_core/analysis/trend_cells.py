"""From the share of fine squares occupied to the share of the larger cells that hold them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from occupancy_core.analysis.detection import Detection
from occupancy_core.analysis.missed_cells import Nesting, count_missed
from occupancy_core.analysis.trend_model import YearlyFit
from occupancy_core.analysis.two_stage import FEWEST_SQUARES_VISITED, Sample
from occupancy_core.models.logistic import Floats
from occupancy_core.results import Problem

_NODES = np.linspace(-5, 5, 61)
_LOG_ODDS = np.linspace(-30, 30, 601)


@dataclass(frozen=True)
class CellShares:
    occupancy: Floats
    covariance: Floats
    note: Problem


def scale_up(
    sample: Sample, detection: Detection, fit: YearlyFit, covariance: Floats
) -> CellShares:
    """How strongly the species clusters within cells is learned from all the years together."""
    kept, rows = sample.kept, detection.first_row
    cell = sample.cell_of_row[rows]
    _, one_per_square = np.unique(kept["site"].array.codes[rows], return_index=True)
    recorded = np.bincount(cell[one_per_square])
    positions = kept[["easting", "northing"]].to_numpy()[rows[one_per_square]]
    ever, share_visited = sample.scale.nesting(positions, cell[one_per_square])
    _, cell_year = np.unique(cell * 10_000 + kept["year"].to_numpy()[rows], return_inverse=True)
    nesting = Nesting(cell_year, np.zeros(cell_year.max() + 1))
    spread = count_missed(detection, kept["other_species"].to_numpy(), nesting).cell_sd

    # Good cells tend to have more of their squares recorded, and must not count for more.
    evenly = np.mean(np.bincount(cell[one_per_square], fit.by_cell) / recorded)
    shares = expit(logit(fit.occupancy) + logit(evenly) - logit(fit.by_cell.mean()))
    sizes, counts = np.unique(recorded + ever.unvisited, return_counts=True)
    empty, weights = expit(-_LOG_ODDS[:, None] - spread * _NODES), softmax(-(_NODES**2) / 2)
    of_squares = 1 - empty @ weights
    of_cells = 1 - counts / counts.sum() @ np.array([empty**size @ weights for size in sizes])
    occupancy = np.clip(np.interp(shares, of_squares, of_cells), 1e-6, 1 - 1e-6)
    slope = np.interp(
        shares, of_squares, np.gradient(of_cells) / (np.gradient(of_squares) + 1e-300)
    )
    slope *= shares * (1 - shares) / (fit.occupancy * (1 - fit.occupancy))
    # The level is no better known than a sample of this many cells, in all years alike.
    level_error = np.sqrt(occupancy * (1 - occupancy) / len(recorded))
    covariance = covariance * np.outer(slope, slope) + np.outer(level_error, level_error)
    message = (
        "The change is measured in the fine squares and scaled up to whole cells, taking the "
        "species to be equally clustered in every year."
    )
    if share_visited < FEWEST_SQUARES_VISITED:
        message += " Few of their squares were visited, so only those recorded in some year count."
    return CellShares(occupancy, covariance, Problem("scaled_up", message))
