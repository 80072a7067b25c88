"""The county's habitat, and which squares and cells the species occupies.

Squares are numbered row by row from the south-west corner.
"""

import numpy as np
from numpy.typing import NDArray

from occupancy_core.results import InputError
from occupancy_core.simulation.scenario import Scenario

# Every cell size from 1 to 6 km, and 10 km, starts a cell at this point of the British grid.
ORIGIN_EASTING = 420_000
ORIGIN_NORTHING = 240_000


def draw_habitat(scenario: Scenario, seasons: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Seasons x squares of habitat quality: smooth waves of sd 1, plus noise."""
    noise = rng.normal(0, scenario.land_noise_sd, (seasons, scenario.squares))
    if not scenario.waves:
        return noise
    shape = (seasons, scenario.waves, 1)
    east_cycles, north_cycles = rng.uniform(
        scenario.min_wave_cycles, scenario.max_wave_cycles, (2, *shape)
    )
    east = east_cycles * np.arange(1, scenario.width_km + 1) / scenario.width_km
    north = north_cycles * np.arange(1, scenario.height_km + 1) / scenario.height_km
    # sin(a + b) is the imaginary part of a product, so a matrix product sums the waves.
    east_turn = np.exp(2j * np.pi * (east + rng.random(shape)))
    north_turn = np.exp(2j * np.pi * north)
    waves = (north_turn.transpose(0, 2, 1) @ east_turn).imag.reshape(seasons, -1)
    return waves / waves.std(axis=1, ddof=1, keepdims=True) + noise


def best_squares(habitat: NDArray[np.float64], share: float) -> NDArray[np.bool_]:
    """The best `share` of the squares along the last axis."""
    count = round(share * habitat.shape[-1])
    if count == 0:
        return np.zeros(habitat.shape, dtype=bool)
    return habitat >= np.partition(habitat, -count, axis=-1)[..., -count, None]


def square_centres(
    scenario: Scenario, squares: NDArray[np.integer]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Easting and northing in metres."""
    row, column = np.divmod(squares, scenario.width_km)
    return ORIGIN_EASTING + 1000 * (column + 0.5), ORIGIN_NORTHING + 1000 * (row + 0.5)


def cell_of_squares(scenario: Scenario, cell_km: float) -> NDArray[np.intp]:
    """The number of the national-grid cell that holds each square."""
    if not (1 <= cell_km <= 100 and cell_km % 1 == 0):
        raise InputError(f"cell_km must be a whole number from 1 to 100 here, not {cell_km!r}.")
    easting, northing = square_centres(scenario, np.arange(scenario.squares))
    column, row = ((metres / (1000 * cell_km)).astype(np.intp) for metres in (easting, northing))
    return (row - row[0]) * (column[-1] - column[0] + 1) + column - column[0]


def cell_centres(
    scenario: Scenario, cell_km: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Easting and northing of each cell, in metres."""
    _, square = np.unique(cell_of_squares(scenario, cell_km), return_index=True)
    side = 1000 * cell_km
    easting, northing = square_centres(scenario, square)
    return (easting // side + 0.5) * side, (northing // side + 0.5) * side


def occupied_share(occupied: NDArray[np.bool_], cells: NDArray[np.intp]) -> NDArray[np.float64]:
    """Seasons x cells: the share of each cell's squares that are occupied."""
    squares = np.bincount(cells)
    season, square = np.divmod(np.flatnonzero(occupied), len(cells))
    held = np.bincount(
        season * len(squares) + cells[square], minlength=len(occupied) * len(squares)
    )
    return held.reshape(len(occupied), -1) / squares
