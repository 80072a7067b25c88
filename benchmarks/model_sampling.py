"""Sampling beside biolith, on its own simulations and with its priors.

Name the models to run: occu, occu_cop, occu_cs, occu_rn. The default is the first two, because
biolith takes minutes over occu_cs and far longer over occu_rn.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import occupancy_core as oc
from benchmarks.common import SHARED, print_table, printed_values, run_peer
from occupancy_core.models.priors import Exponential, Gamma, Normal

COEFFICIENTS = {"occupancy": Normal(), "detection": Normal()}
MODELS = {
    "occu": ("bernoulli", None, {}),
    "occu_cop": ("count", "constant", {"false_positives": Exponential()}),
    "occu_cs": ("score", None, {"score_mean": Normal(0, 10), "score_sd": Gamma(5, 1)}),
    "occu_rn": ("royle_nichols", None, {}),
}


def beside_biolith(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "visits.csv"
        output = run_peer("BIOLITH_PYTHON", "python", SHARED / "peers/biolith_fit.py", name, path)
        table = pd.read_csv(path)
    peer = printed_values("\n".join(output.splitlines()[-3:]))
    (their_seconds,), (their_ess,) = peer["seconds"], peer["ess"]

    family, false_positives, priors = MODELS[name]
    start = time.perf_counter()
    fit = oc.fit(
        table,
        "x",
        "w",
        family,
        "nuts",
        false_positives=false_positives,
        priors=COEFFICIENTS | priors,
        chains=5,
    )
    seconds, ours = time.perf_counter() - start, fit.coefficients.iloc[:4]
    # The peer prints its means to three decimals, which adds a little to the Monte Carlo error.
    errors = np.sqrt(ours.se**2 * (1 / ours.ess + 1 / their_ess) + 0.001**2 / 12)
    gaps = (ours.estimate - peer["means"]).abs()
    return [
        name,
        f"{their_ess:,.0f} in {their_seconds:.0f} s",
        f"{ours.ess.min():,.0f} in {seconds:.1f} s",
        f"{ours.ess.min() / seconds / (their_ess / their_seconds):.0f}x",
        f"{gaps.max():.4f}",
        f"{(gaps / errors).max():.1f}",
    ]


if __name__ == "__main__":
    # The peer's clock starts after its imports, so ours does too.
    oc.fit(oc.simulate_survey().table, method="nuts", draws=10, warmup=10)
    header = (
        "Model",
        "biolith ESS",
        "Our ESS",
        "ESS per second (target 20x)",
        "Largest gap in means",
        "... in Monte Carlo errors",
    )
    print_table(header, map(beside_biolith, sys.argv[1:] or list(MODELS)[:2]))
