"""Maximum likelihood beside unmarked, and how time and memory grow with the data."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import occupancy_core as oc
from benchmarks.common import SHARED, median_seconds, print_table, printed_values, rscript
from occupancy_core.simulation.surveys import Survey, simulate_survey

CASES = SHARED / "data/unmarked"


def covariates(times: int) -> pd.DataFrame:
    slopes = 0.6, -0.4, 0.2
    survey = Survey("bernoulli", 20_000 * times, 6, 0.5, 0.4, slopes, slopes, missing_share=1 / 12)
    return simulate_survey(survey, seed=1).table.dropna()


def abundance(times: int) -> pd.DataFrame:
    return simulate_survey(
        Survey("royle_nichols", 2000 * times, 5, 0.75, 0.3, (0.5,)), seed=1
    ).table


def counties(times: int) -> pd.DataFrame:
    """Copies of the county, each with its own sites and recorders."""
    county = pd.read_csv(CASES / "re_det_county_excl_target/visits.csv")
    copies = (
        county.assign(site=county.site + f"-{i}", recorder=county.recorder + f"-{i}")
        for i in range(times)
    )
    return pd.concat(copies, ignore_index=True)


@dataclass(frozen=True)
class Job:
    name: str
    table: Callable[[int], pd.DataFrame]
    occupancy: str
    detection: str
    family: str
    target: int

    def fit(self, table: pd.DataFrame) -> Callable[[], oc.Fit]:
        return partial(oc.fit, table, self.occupancy, self.detection, self.family)


JOBS = (
    Job("20,000 sites, 3 + 3 covariates", covariates, "x1+x2+x3", "w1+w2+w3", "bernoulli", 10),
    Job("Royle-Nichols, 2,000 sites x 5", abundance, "x1", "w1", "royle_nichols", 10),
    Job("County, recorder effect", counties, "1", "log_list+(1|recorder)", "bernoulli", 3),
)


def beside(name: str, fit: Callable, output: str, target: int) -> list[str]:
    peer, gap = printed_values(output), fit().log_likelihood
    theirs, ours, gap = peer["seconds"][0], median_seconds(fit), gap - peer["loglik"][0]
    return [
        name,
        f"{theirs:.2f}",
        f"{ours:.3f}",
        f"{theirs / ours:.1f}x",
        f"{target}x",
        f"{gap:+.4f}",
    ]


def against_unmarked() -> Iterator[list[str]]:
    for job in JOBS:
        table, peer = job.table(1), "occuRN" if job.family == "royle_nichols" else "occu"
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder) / "visits.csv", index=False)
            output = rscript(SHARED / "peers/unmarked.R", path, peer, job.occupancy, job.detection)
        yield beside(job.name, job.fit(table), output, job.target)
    path = CASES / "colext_blackpoll/visits.csv"
    fit = partial(oc.fit_dynamic, pd.read_csv(path), "elev", "elev", "elev", "day + tod")
    yield beside(
        "Dynamic, blackpoll", fit, rscript(Path(__file__).with_name("model_colext.R"), path), 3
    )


def cost(name: str, job: Job, table: pd.DataFrame, repeats: int) -> list[str]:
    fit = job.fit(table)
    tracemalloc.start()
    assert np.isfinite(fit().occupancy.se)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return [name, f"{len(table):,}", f"{median_seconds(fit, repeats):.2f}", f"{megabytes:,.0f}"]


def growth() -> Iterator[list[str]]:
    for job in JOBS:
        yield cost(job.name, job, job.table(1), 3)
        yield cost("... ten times the size", job, job.table(10), 3)
    survey = Survey(sites=20_000, visits=4, recorders=2000, recorder_sd=1)
    job = Job("2,000 recorders, crossed", counties, "x1", "w1+(1|recorder)", "bernoulli", 0)
    yield cost(job.name, job, simulate_survey(survey, seed=1).table, 1)


if __name__ == "__main__":
    header = (
        "Job",
        "unmarked (s)",
        "Ours (s)",
        "Speed-up",
        "Target",
        "Log-likelihood, ours less theirs",
    )
    print_table(header, against_unmarked())
    print()
    print_table(("Job", "Visits", "Seconds", "Peak allocation (MB)"), growth())
