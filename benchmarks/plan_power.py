"""Does the trend declare a decline as often as the plan says that it will?

python -m benchmarks.plan_power [SCHEMES]
"""

import sys
from dataclasses import replace

import numpy as np

import occupancy_core as oc
from benchmarks.common import print_table
from occupancy_core.analysis.maps.mapping import OccupancyMap
from occupancy_core.analysis.plans.goals import Goals
from occupancy_core.analysis.plans.planning import Plan
from occupancy_core.simulation.county import TARGET
from occupancy_core.simulation.scheme import Scheme

FIRST_YEAR = 2017
CASES = {
    "Plain county, 15% in 10 years": (oc.Scenario(), 0.15, 10),
    "Plain county, 20% in 2 years": (oc.Scenario(), 0.2, 2),
    "Detection 0.2, 30% in 5 years": (oc.Scenario(detection=0.2), 0.3, 5),
    "25 recorders, 40% in 5 years": (oc.Scenario(recorders=25), 0.4, 5),
}


def simulate(scenario: oc.Scenario, goals: Goals, stable: bool, seed: int) -> Scheme:
    """A stable scheme keeps its land and recorders' homes; the other draws them every year."""
    final = scenario.occupancy * (1 - goals.decline)
    if stable:
        return oc.simulate_scheme(
            scenario, years=goals.years, first_year=FIRST_YEAR, final_occupancy=final, seed=seed
        )
    shares = enumerate(np.linspace(scenario.occupancy, final, goals.years))
    return Scheme(
        {
            FIRST_YEAR + index: oc.simulate_season(
                replace(scenario, occupancy=share), 100 * seed + index
            )
            for index, share in shares
        }
    )


def promised_and_declared(
    scenario: oc.Scenario, goals: Goals, stable: bool, schemes: int
) -> list[float]:
    outcomes = []
    for seed in range(schemes):
        visits = oc.build_visits(simulate(scenario, goals, stable, seed).records)
        plan = Plan(OccupancyMap(oc.estimate(visits, TARGET, year=FIRST_YEAR)), goals)
        if not plan.problems:
            declared = oc.trend(visits, TARGET).direction == "decline"
            outcomes.append((plan.power_if_stable if stable else plan.power, declared))
    return np.mean(outcomes, axis=0).tolist()


def row(name: str, schemes: int) -> list[str]:
    scenario, decline, years = CASES[name]
    goals = Goals(decline=decline, years=years)
    pairs = (promised_and_declared(scenario, goals, stable, schemes) for stable in (False, True))
    return [name, *(f"{share:.0%}" for pair in pairs for share in pair)]


def main(schemes: int = 80) -> None:
    header = ["Places change: plan", "simulated", "Same places: plan", "simulated"]
    print_table(["Decline", *header], (row(name, schemes) for name in CASES))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
