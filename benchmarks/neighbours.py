"""What one visitor's sampler or large upload does to another visitor's sliders."""

import asyncio
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np

from benchmarks.common import print_table
from benchmarks.latency import new_moves
from benchmarks.reading_files import LAYOUTS, write_file
from benchmarks.visitor import Visitor
from tests.browser.actions import pick
from tests.browser.driver import LAPTOP, chromium, serve, settle


async def move_until(url: str, seed: int, done: Event) -> list[float]:
    visitor, waits = await Visitor.arrive(url), []
    for lever, stop, _ in new_moves(seed):
        if done.is_set():
            break
        waits.append(await visitor.move(lever, stop))
        await asyncio.sleep(0.2)
    assert not visitor.errors
    return waits


def beside(url: str, seed: int, label: str, neighbour: Callable[[], object]) -> list[object]:
    done = Event()
    with ThreadPoolExecutor(1) as pool:
        moving = pool.submit(asyncio.run, move_until(url, seed, done))
        try:
            neighbour()
        finally:
            done.set()
    waits = 1000 * np.array(moving.result())
    return [label, len(waits), f"{np.median(waits):.0f} ms", f"{waits.max():.0f} ms"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serve() as server, chromium() as browser:
        path = Path(folder) / "national.csv"
        write_file(path, next(iter(LAYOUTS)), 5_000_000)
        page = browser.new_page(viewport=LAPTOP, base_url=server.url)
        page.set_default_timeout(300_000)

        def sample() -> None:
            page.get_by_role("button", name="Start sampling").click()
            page.get_by_role("tab", name="Posterior").wait_for()

        def upload() -> None:
            page.locator("input[type=file]").first.set_input_files(path)
            page.get_by_text("5,000,000").first.wait_for()
            settle(page)

        for link in ("/", "/models"):
            page.goto(link)
            settle(page)
        pick(page, "Method", "Full posterior")
        rows = [beside(server.url, 1, "Idle", lambda: page.wait_for_timeout(5000))]
        rows.append(beside(server.url, 2, "Sampling", sample))
        page.goto("/records")
        settle(page)
        rows.append(beside(server.url, 3, "Uploading five million rows", upload))
    print_table(["The other visitor is", "Moves", "Median", "Slowest"], rows)


if __name__ == "__main__":
    main()
