"""Thirty visitors on one server, each moving a slider every five seconds for three minutes."""

import asyncio
import sys
import time

import numpy as np

from benchmarks.common import print_table
from benchmarks.latency import new_moves
from benchmarks.visitor import Visitor
from tests.browser.driver import Server, serve

VISITORS = 30
PAUSE_SECONDS = 5
LONE_MOVES = 60


def megabytes(server: Server) -> float:
    family = [server.process, *server.process.children(recursive=True)]
    return sum(process.memory_info().rss for process in family) / 1e6


async def keep_moving(visitor: Visitor, seed: int, until: float) -> list[float]:
    """Pauses vary by a second either way, so that visitors collide as real ones do."""
    rng, waits = np.random.default_rng(seed), []
    due = time.monotonic() + rng.uniform(0, PAUSE_SECONDS)
    for lever, stop, _ in new_moves(seed):
        if due > until:
            break
        await asyncio.sleep(due - time.monotonic())
        waits.append(await visitor.move(lever, stop))
        due += PAUSE_SECONDS + rng.uniform(-1, 1)
    return waits


async def lone_visitor(server: Server) -> list[float]:
    visitor, waits = await Visitor.arrive(server.url), []
    for _, (lever, stop, _) in zip(range(LONE_MOVES), new_moves(seed=0), strict=False):
        await asyncio.sleep(0.2)
        waits.append(await visitor.move(lever, stop))
    return waits


async def room(server: Server, seconds: float) -> tuple[list[float], int, list[float]]:
    visitors = await asyncio.gather(*(Visitor.arrive(server.url) for _ in range(VISITORS)))
    until, memory = time.monotonic() + seconds, []
    moving = asyncio.gather(*(keep_moving(v, seed, until) for seed, v in enumerate(visitors, 1)))
    for _ in range(6):
        await asyncio.sleep(seconds / 6)
        memory.append(megabytes(server))
    waits = [wait for waits in await moving for wait in waits]
    return waits, sum(visitor.errors for visitor in visitors), memory


def main(seconds: float = 180) -> None:
    with serve() as server:
        lone = np.median(asyncio.run(lone_visitor(server)))
    # A new server, so that the room finds nothing cached.
    with serve() as server:
        waits, errors, memory = asyncio.run(room(server, seconds))
    median, slow = np.percentile(waits, [50, 95])
    print_table(
        ["Measure", "Result"],
        {
            "Lone visitor, median": f"{1000 * lone:.0f} ms",
            f"{VISITORS} visitors, median of {len(waits):,} moves": f"{1000 * median:.0f} ms",
            "95th percentile": f"{1000 * slow:.0f} ms ({slow / lone:.1f}x the lone median)",
            "Slowest": f"{1000 * max(waits):.0f} ms",
            "Errors": errors,
            f"Memory every {seconds / 6:.0f} s (MB)": ", ".join(f"{mb:.0f}" for mb in memory),
        }.items(),
    )


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
