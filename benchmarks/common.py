"""What the benchmarks share: reference data, peers, timing and tables."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


def run_peer(variable: str, default: str, *arguments: object) -> str:
    """Run the program that the environment variable names, and return what it prints."""
    program = shutil.which(os.environ.get(variable, default))
    if program is None:
        sys.exit(f"Set {variable} to the peer's program; see docs/benchmarks.md.")
    command = [program, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def rscript(*arguments: object) -> str:
    return run_peer("RSCRIPT", "Rscript", *arguments)


def printed_values(output: str) -> dict[str, list[float]]:
    """The peers print lines of the form `name number ...`."""
    lines = (line.split() for line in output.splitlines() if line.strip())
    return {name: [float(value) for value in values] for name, *values in lines}


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def median_seconds(job: Callable[[], object], repeats: int = 5) -> float:
    return statistics.median(seconds(job) for _ in range(repeats))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is ready."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
