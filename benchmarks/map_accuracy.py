"""Does the map beat the constant model where nobody went, and does its whole-area range hold?

python -m benchmarks.map_accuracy [SEASONS]
"""

import sys

import numpy as np

import occupancy_core as oc
from benchmarks.common import print_table
from occupancy_core.simulation.county import TARGET, Season

SCENARIOS = {
    "Plain county": oc.Scenario(),
    "Loyal recorders and silent trips": oc.Scenario(skill_sd=1.1, reporting_rate=0.3),
    "Scarce species (10%)": oc.Scenario(occupancy=0.1),
    "Few recorders (20)": oc.Scenario(recorders=20),
    "Recorders favour good sites": oc.Scenario(site_preference=0.5),
    "No patches": oc.Scenario(waves=0),
}
REGION = oc.Scenario(
    width_km=160,
    height_km=120,
    recorders=400,
    extra_species=2,
    min_wave_cycles=4,
    max_wave_cycles=12,
)


def whole_county(season: Season, cell_km: int = 1) -> list[str]:
    truth = season.truth(cell_km)
    return season.records.grid.cell_names(truth["easting"], truth["northing"], cell_km)


def score(scenario: oc.Scenario, cell_km: int, seed: int) -> list[float] | None:
    season = oc.simulate_season(scenario, seed)
    mapped = oc.occupancy_map(season.records, TARGET, cell_km, area=whole_county(season, cell_km))
    share, constant = mapped.area_share, mapped.estimate.plain.occupancy
    if share is None or constant is None:
        return None
    cells = mapped.cells.merge(season.truth(cell_km)).query("status == 'predicted'")
    truth = season.true_occupancy(cell_km)
    return [
        ((cells["chance_occupied"] - cells["occupied"]) ** 2).mean(),
        ((constant.value - cells["occupied"]) ** 2).mean(),
        share.value - truth,
        share.low <= truth <= share.high,
    ]


def row(name: str, scenario: oc.Scenario, cell_km: int, seasons: int) -> list[str]:
    scores = np.array(list(filter(None, (score(scenario, cell_km, s) for s in range(seasons)))))
    ours, constant, bias, covered = scores.mean(axis=0)
    wins = np.mean(scores[:, 0] < scores[:, 1])
    briers = [f"{ours:.3f}", f"{constant:.3f}", f"{wins:.0%}"]
    return [name, str(len(scores)), *briers, f"{bias:+.3f}", f"{covered:.0%}"]


def main(seasons: int = 60) -> None:
    cases = [(name, scenario, 1, seasons) for name, scenario in SCENARIOS.items()]
    cases.append(("Few recorders (30), 2 km cells", oc.Scenario(recorders=30), 2, seasons))
    cases.append(("A region of 160 by 120 km", REGION, 1, max(seasons // 4, 1)))
    header = ["County", "Seasons mapped", "Brier: map", "Brier: constant", "Map better in"]
    print_table([*header, "Whole-area bias", "Range covers"], (row(*case) for case in cases))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
