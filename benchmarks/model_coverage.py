"""How often 95% intervals hold the truth, and how well planted patterns are recovered."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

import occupancy_core as oc
from benchmarks.common import print_table
from occupancy_core.models.families import FAMILIES
from occupancy_core.simulation.surveys import Survey, simulate_survey

REPLICATES = 200


def coverage(name: str, survey: Survey, detection: str = "w1") -> list[object]:
    cells: list[object] = [name]
    for method in ("mle", "laplace"):
        coefficients, means = [], []
        for seed in range(REPLICATES):
            truth = simulate_survey(survey, seed)
            fit = oc.fit(
                truth.table,
                "x1",
                detection,
                survey.family,
                method,
                false_positives=survey.false_positives,
                draws=400,
            )
            if fit.occupancy is not None:
                both = fit.coefficients.merge(truth.coefficients).dropna()
                coefficients += list(both.truth.between(both.low, both.high))
                means.append(fit.occupancy.low <= truth.occupancy <= fit.occupancy.high)
        cells += [f"{np.mean(coefficients):.1%}", f"{np.mean(means):.1%}", REPLICATES - len(means)]
    return cells


def coverages() -> Iterator[list[object]]:
    for name, family in FAMILIES.items():
        for kind in family.false_positive_kinds:
            survey = Survey(name, 300, 8, false_positives=kind, missing_share=0.1)
            yield coverage(name + (f", {kind} false positives" if kind else ""), survey)
    survey = Survey(sites=300, visits=8, recorders=30, recorder_sd=0.8, missing_share=0.1)
    yield coverage("bernoulli, recorder effect", survey, "w1 + (1|recorder)")


def patterns() -> Iterator[list[str]]:
    spatial = simulate_survey(Survey(sites=800, occupancy_slopes=(), spatial_sd=1.5), seed=1)
    survey = Survey(sites=800, occupancy=0.9999, occupancy_slopes=(0, 0))
    ring = simulate_survey(survey, seed=1)
    # Occupancy is high only where both covariates are middling.
    chance = expit(2.5 - 1.5 * (ring.sites.x1**2 + ring.sites.x2**2))
    kept = np.random.default_rng(1).random(survey.sites) < chance
    ring.table["y"] *= kept.to_numpy().repeat(survey.visits)
    cases = (
        ("Spatial field", spatial.table, spatial.sites.occupancy, "spatial()", "laplace"),
        ("Spatial field", spatial.table, spatial.sites.occupancy, "spatial()", "nuts"),
        ("Spatial field", spatial.table, spatial.sites.occupancy, "easting + northing", "laplace"),
        ("Hump in two covariates", ring.table, chance, "network(x1, x2)", "nuts"),
        ("Hump in two covariates", ring.table, chance, "x1 + x2", "laplace"),
    )
    for name, table, truth, terms, method in cases:
        found = oc.fit(table, terms, "w1", method=method, chains=2, draws=400).predict()
        inside = truth.between(found.low, found.high).mean()
        error = (found.occupancy - truth).abs().mean()
        yield [
            name,
            f"`{terms}`",
            method,
            f"{found.occupancy.corr(truth):.2f}",
            f"{error:.3f}",
            f"{inside:.0%}",
        ]


if __name__ == "__main__":
    measures = "coefficients", "occupancy", "declined"
    print_table(
        ["Model", *(f"{m}: {x}" for m in ("mle", "laplace") for x in measures)], coverages()
    )
    print()
    print_table(("Pattern", "Terms", "Method", "Correlation", "Mean error", "Covered"), patterns())
