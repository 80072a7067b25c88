"""From the padded arrays that biolith and unmarked take to a long table of visits."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from occupancy_core.results import InputError


def from_arrays(
    obs: ArrayLike,
    site_covs: ArrayLike | None = None,
    obs_covs: ArrayLike | Mapping[str, ArrayLike] | None = None,
    coords: ArrayLike | None = None,
    session_duration: ArrayLike | None = None,
    **model_settings: object,
) -> pd.DataFrame:
    """A visit table from `obs`, which is sites x visits with NaN where there was no visit.

    `site_covs` is sites x covariates, and `obs_covs` sites x visits x covariates or a mapping from
    names to sites x visits. Unnamed covariates become site_cov_0, obs_cov_0 and so on, and
    `coords` become easting and northing. biolith's axes for one species and one period may be
    present, and the model settings in its simulators' output are ignored.
    """
    known = ("ell", "false_positives_constant", "false_positives_unoccupied")
    if unknown := [name for name in model_settings if name not in known]:
        raise InputError(f"from_arrays does not take {unknown[0]!r}. Check its spelling.")
    y = np.asarray(obs)
    if y.ndim == 4 and y.shape[0] == y.shape[2] == 1:
        y = y[0, :, 0]
    if y.ndim != 2:
        raise InputError(
            f"obs has shape {y.shape}, but must be sites x visits, for one species and one period."
        )
    sites, visits = y.shape
    site, visit = np.indices(y.shape).reshape(2, -1)
    labels = obs.index if isinstance(obs, pd.DataFrame) else pd.RangeIndex(1, sites + 1)

    def per_visit(name: str, values: ArrayLike, *more: int) -> np.ndarray:
        array = np.asarray(_in_order(values, obs))
        if array.shape[1:2] == (1,) and array.shape[2:3] == (visits,):
            array = array[:, 0]
        if array.shape[:2] != y.shape or array.ndim > 2 + len(more):
            raise InputError(
                f"{name} has shape {array.shape}, but obs has {sites} sites x {visits} visits."
            )
        return array.reshape(y.size, *more)

    def per_site(name: str, values: ArrayLike) -> pd.DataFrame:
        values = _in_order(values, obs)
        is_named = isinstance(values, pd.DataFrame | pd.Series | Mapping)
        frame = pd.DataFrame(values if is_named else np.asarray(values))
        if len(frame) != sites:
            raise InputError(f"{name} has {len(frame)} rows, but obs has {sites} sites.")
        return frame.iloc[site].reset_index(drop=True)

    parts = [pd.DataFrame({"site": labels[site], "visit": visit + 1, "y": y.ravel()})]
    if site_covs is not None:
        frame = per_site("site_covs", site_covs)
        parts.append(frame.rename(columns=lambda c: c if isinstance(c, str) else f"site_cov_{c}"))
    if isinstance(obs_covs, pd.DataFrame) and obs_covs.columns.nlevels == 2:
        obs_covs = {name: obs_covs[name] for name in obs_covs.columns.unique(level=0)}
    if isinstance(obs_covs, Mapping):
        parts.append(pd.DataFrame({name: per_visit(name, v) for name, v in obs_covs.items()}))
    elif obs_covs is not None:
        parts.append(pd.DataFrame(per_visit("obs_covs", obs_covs, -1)).add_prefix("obs_cov_"))
    if coords is not None:
        if (frame := per_site("coords", coords)).shape[1] != 2:
            raise InputError("coords must have two columns: east and north.")
        parts.append(frame.rename(columns={0: "easting", 1: "northing"}))
    if session_duration is not None:
        parts.append(pd.DataFrame({"duration": per_visit("session_duration", session_duration)}))
    table = pd.concat(parts, axis=1)
    return table[table["y"].notna()].reset_index(drop=True)


def _in_order(values: ArrayLike, obs: ArrayLike) -> ArrayLike:
    """Tables that name the same sites as `obs` are matched by name, not by position."""
    if isinstance(values, pd.DataFrame | pd.Series) and isinstance(obs, pd.DataFrame):
        same = values.index.is_unique and set(values.index) == set(obs.index)
        return values.loc[obs.index] if same else values
    return values
