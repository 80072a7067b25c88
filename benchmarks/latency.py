"""Slider release to painted charts in Chromium: the Lab, on new settings, beside a bare page."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import print_table
from occupancy_core.analysis.lab.experiment import Experiment
from occupancy_core.analysis.lab.levers import LEVERS
from tests.browser.driver import LAPTOP, chromium, drag_slider, serve, settle

MOVES = 40
BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
BARE += ["--server.headless=true", "--server.port"]
# Notes the release, and the frame after each chart's or the headline's last change.
WATCH = """() => {
    window.painted = {};
    for (const release of ['pointerup', 'keyup'])
        addEventListener(release, e => { window.released = e.timeStamp; painted = {}; }, true);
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


def paint_times(page: Any, move: Callable[[], object]) -> dict[str, float]:
    page.bring_to_front()
    move()
    page.wait_for_function("Object.keys(painted).length > 0")
    settle(page)
    return page.evaluate("painted")


def drag(page: Any, label: str, stop: int, stops: int) -> None:
    drag_slider(page, label, stop / (stops - 1))


def press_keys(page: Any, label: str, stop: int, _: int) -> None:
    slider = page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider")
    steps = stop - int(slider.input_value())
    slider.focus()
    for _ in range(abs(steps)):
        page.keyboard.press("ArrowRight" if steps > 0 else "ArrowLeft")


def measure(way: Callable[..., None]) -> Iterator[list[str]]:
    rows = ["Bare page", "Lab: headline, tiles and ridge", "Lab: the bias curve too"]
    times = []
    with serve() as lab_server, serve(BARE) as bare_server, chromium() as browser:
        lab, bare = (browser.new_page(viewport=LAPTOP) for _ in range(2))
        for page, server in ((lab, lab_server), (bare, bare_server)):
            page.goto(server.url)
            settle(page)
            page.evaluate(WATCH)
        for move, (lever, stop, stops) in zip(range(1, MOVES + 1), new_moves(1), strict=False):
            yardstick = paint_times(bare, partial(way, bare, "Value", 3 * move % 11, 11))
            painted = paint_times(lab, partial(way, lab, LEVERS[lever].title, stop, stops))
            first = [time for place, time in painted.items() if int(place) < 3]
            times.append([max(ms) for ms in (yardstick.values(), first, painted.values())])
    medians, slow = np.percentile(times, [50, 95], axis=0)
    for row, median, tail in zip(rows, medians, slow, strict=True):
        yield [row, f"{median:.0f} ms", f"{tail:.0f} ms", f"{median / medians[0]:.2f}x"]


def main() -> None:
    ways = {"Mouse": drag, "Keyboard": press_keys}
    print_table(
        ["Slider moved by", "Release to paint", "Median", "95th percentile", "Against bare"],
        ([name, *row] for name, way in ways.items() for row in measure(way)),
    )


if __name__ == "__main__":
    main()
