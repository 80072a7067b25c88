"""Five million rows from file to histories, against a bare pyarrow read of four columns.

    python -m benchmarks.reading [ROWS]

Each timing runs in a process of its own, so that its peak memory is its own too.
"""

import multiprocessing
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from pyarrow import csv

from benchmarks.common import print_table, seconds
from benchmarks.reading_files import LAYOUTS, write_file

REPEATS = 3


def bare_read(path: Path, columns: list[str]) -> float:
    options = csv.ConvertOptions(include_columns=columns)
    return seconds(lambda: csv.read_csv(path, convert_options=options))


def to_histories(path: Path, _: list[str]) -> float:
    from occupancy_core.records import read_records
    from occupancy_core.visits import build_visits

    def job() -> None:
        visits = build_visits(read_records(path))
        visits.for_species(visits.species[0])

    return seconds(job)


def with_peak_gb(job: Callable[..., float], *arguments: object) -> tuple[float, float]:
    elapsed = job(*arguments)
    status = Path("/proc/self/status").read_text()
    return elapsed, int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def alone(job: Callable, *arguments: object) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def measure(layout: str, rows: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "records.csv"
        alone(write_file, path, layout, rows)
        runs = [
            [
                alone(with_peak_gb, job, path, LAYOUTS[layout].needed)
                for job in (bare_read, to_histories)
            ]
            for _ in range(REPEATS)
        ]
        bare, ours = (statistics.median(run[job][0] for run in runs) for job in (0, 1))
        peak_gb = max(run[1][1] for run in runs)
        size_mb = path.stat().st_size / 1e6
    return [
        layout,
        f"{size_mb:.0f}",
        f"{bare:.2f}",
        f"{ours:.2f}",
        f"{ours / bare:.1f}",
        f"{peak_gb:.2f}",
    ]


if __name__ == "__main__":
    row_count = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
    header = ["File", "MB", "Bare read (s)", "To histories (s)", "Ratio", "Peak memory (GB)"]
    print_table(header, (measure(layout, row_count) for layout in LAYOUTS))
