"""Does following the plan's cells teach more than as many visits made at random?

python -m benchmarks.plan_visits [SEASONS]
"""

import sys

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

import occupancy_core as oc
from benchmarks.common import print_table
from benchmarks.map_accuracy import whole_county
from occupancy_core.simulation.county import TARGET, Season

EXTRA_VISITS = 100
SCENARIOS = {
    "Plain county": oc.Scenario(),
    "Few recorders (20)": oc.Scenario(recorders=20),
    "Scarce species (10%)": oc.Scenario(occupancy=0.1),
    "Silent trips": oc.Scenario(reporting_rate=0.3),
}


def with_visits(season: Season, cells: pd.DataFrame, rng: np.random.Generator) -> oc.Records:
    """The season's records and one more full list from each of `cells`, which has the truth."""
    found = cells["occupied"] & (rng.random(len(cells)) < season.scenario.detection)
    others = [f"Species {number:02}" for number in range(1, 8)]
    rows = pd.concat(
        [cells[found].assign(species=TARGET), *(cells.assign(species=s) for s in others)]
    )
    old = season.records.table
    recorders = pd.Categorical([f"Extra {cell % 20}" for cell in rows.index])
    return oc.Records.from_columns(
        species=union_categoricals([old["species"], pd.Categorical(rows["species"])]),
        recorder=union_categoricals([old["recorder"], recorders]),
        time=np.append(old["time"], np.full(len(rows), old["time"].median().to_datetime64())),
        easting=np.append(old["easting"], rows["easting"]),
        northing=np.append(old["northing"], rows["northing"]),
        name="With extra visits",
    )


def compare(scenario: oc.Scenario, seed: int) -> list[float] | None:
    """The whole county's Brier score and squares seen: before, by the plan, and at random."""
    season, rng = oc.simulate_season(scenario, seed), np.random.default_rng(seed)
    truth, area = season.truth(), oc.read_area(whole_county(season))
    plan = oc.plan(season.records, TARGET, area=area, cells=EXTRA_VISITS)
    if plan.problems:
        return None
    # Random visits too skip the squares where the species has been seen.
    choices = plan.next_cells, plan.candidates.sample(EXTRA_VISITS, random_state=rng)
    maps = [plan.map] + [
        oc.occupancy_map(with_visits(season, chosen.merge(truth), rng), TARGET, area=area)
        for chosen in choices
    ]
    if any(mapped.cells.empty for mapped in maps):
        return None
    tables = [mapped.cells.merge(truth) for mapped in maps]
    briers = [((cells["chance_occupied"] - cells["occupied"]) ** 2).mean() for cells in tables]
    return briers + [(cells["status"] == "seen").sum() for cells in tables]


def row(name: str, seasons: int) -> list[str]:
    scores = np.array(list(filter(None, (compare(SCENARIOS[name], s) for s in range(seasons)))))
    before, planned, random, seen, seen_planned, seen_random = scores.mean(axis=0)
    return [
        name,
        str(len(scores)),
        *(f"{brier:.4f}" for brier in (before, planned, random)),
        f"{np.mean(scores[:, 1] < scores[:, 2]):.0%}",
        f"{seen_planned - seen:.0f} against {seen_random - seen:.0f}",
    ]


def main(seasons: int = 60) -> None:
    header = ["County", "Seasons", "Brier before", "After the plan", "After random visits"]
    print_table(
        [*header, "Plan better in", "New squares found"], (row(name, seasons) for name in SCENARIOS)
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
