"""Slider release to painted charts in Chromium: the Lab, on new settings, beside a bare page."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import print_table
from occupancy_core.analysis.lab.experiment import Experiment
from occupancy_core.analysis.lab.levers import LEVERS
from tests.browser.driver import LAPTOP, chromium, drag_slider, serve, settle

MOVES = 40
BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
# Notes the pointer's release, and the frame after each chart's or the headline's last change.
WATCH = """() => {
    window.painted = {};
    addEventListener('pointerup', e => { window.released = e.timeStamp; painted = {}; }, true);
    const parts = '[data-testid=stVegaLiteChart], .cards';
    new MutationObserver(changes => {
        const all = [...document.querySelectorAll(parts)];
        const touched = new Set(changes
            .filter(c => c.type === 'childList' || c.target.ownerSVGElement)
            .flatMap(c => [c.target, ...c.addedNodes])
            .map(node => all.indexOf((node.closest ? node : node.parentElement)?.closest(parts))));
        touched.delete(-1);
        requestAnimationFrame(() => setTimeout(() =>
            touched.forEach(place => painted[place] = performance.now() - released)));
    }).observe(document.body, {subtree: true, childList: true, attributes: true});
}"""


def new_moves(seed: int) -> Iterator[tuple[str, int, int]]:
    """Lever, stop and number of stops. Levers take turns, so that no setting or curve recurs."""
    rng, setting = np.random.default_rng(seed), Experiment().setting
    while True:
        for lever in LEVERS.values():
            stops = lever.stops(setting)
            others = [i for i, stop in enumerate(stops) if stop != setting.value(lever.name)]
            stop = int(rng.choice(others))
            setting = setting.moved(lever.name, stops[stop])
            yield lever.name, stop, len(stops)


def paint_times(page: Any, slider: str, share: float) -> dict[str, float]:
    page.bring_to_front()
    drag_slider(page, slider, share)
    page.wait_for_function("Object.keys(painted).length > 0")
    settle(page)
    return page.evaluate("painted")


def main() -> None:
    times: dict[str, list[float]] = {"Bare page": [], "Lab: headline, tiles and ridge": []}
    times["Lab: the bias curve too"] = []
    with (
        serve() as lab_server,
        serve([*BARE, "--server.headless=true", "--server.port"]) as bare_server,
        chromium() as browser,
    ):
        lab, bare = (browser.new_page(viewport=LAPTOP) for _ in range(2))
        for page, server in ((lab, lab_server), (bare, bare_server)):
            page.goto(server.url)
            settle(page)
            page.evaluate(WATCH)
        for move, (lever, stop, stops) in zip(range(MOVES), new_moves(seed=1), strict=False):
            yardstick = paint_times(bare, "Value", 0.05 + 0.9 * (move * 0.618 % 1))
            painted = paint_times(lab, LEVERS[lever].title, stop / (stops - 1))
            first = [time for place, time in painted.items() if int(place) < 3]
            for row, parts in zip(
                times, (yardstick.values(), first, painted.values()), strict=True
            ):
                times[row].append(max(parts, default=0))
    spread = {row: np.percentile(values, [50, 95]) for row, values in times.items()}
    print_table(
        ["Release to paint", "Median", "95th percentile", "Median against the bare page"],
        (
            [row, f"{median:.0f} ms", f"{slow:.0f} ms", f"{median / spread['Bare page'][0]:.2f}x"]
            for row, (median, slow) in spread.items()
        ),
    )


if __name__ == "__main__":
    main()
