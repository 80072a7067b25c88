"""A real server and a real browser, for the browser tests and the benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
DASHBOARD = [sys.executable, "-m", "occupancy_core.cli", "app", "--no-browser", "--port"]
QUIET_SECONDS = 0.5
_OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@dataclass
class Server:
    url: str
    process: psutil.Process


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serve(command=DASHBOARD, **options):
    """Run `command` with a free port as its last argument."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = psutil.Popen([*command, str(port)], stdout=subprocess.DEVNULL, **options)
    url = f"http://127.0.0.1:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            with suppress(OSError), direct.open(f"{url}/_stcore/health", timeout=1):
                break
            assert process.poll() is None, "the server stopped"
            time.sleep(0.1)
        else:
            raise TimeoutError("the server did not start")
        yield Server(url, process)
    finally:
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=_OFFLINE)


def settle(page, timeout=90_000):
    """Wait until the script has finished and every chart is drawn; fail on a traceback."""
    page.wait_for_function(
        """quiet => {
            const app = document.querySelector('[data-testid=stApp]');
            const charts = [...document.querySelectorAll('[data-testid=stVegaLiteChart]')];
            const idle = app?.dataset.testScriptState === 'notRunning'
                && document.querySelector('h1')
                && !document.querySelector('[data-testid=stSkeleton]')
                && charts.every(c => !c.offsetParent || c.querySelector('svg.marks, canvas'));
            window.idleSince = idle ? window.idleSince || performance.now() : 0;
            if (!idle || performance.now() - window.idleSince < quiet) return false;
            window.idleSince = 0;
            return true;
        }""",
        arg=1000 * QUIET_SECONDS,
        polling=50,
        timeout=timeout,
    )
    assert page.get_by_test_id("stException").count() == 0


def drag_slider(page, label, share):
    """Drag the slider's thumb to `share` of its track, and let go."""
    slider = page.get_by_test_id("stSlider").filter(has_text=label)
    slider.scroll_into_view_if_needed()
    thumb = slider.get_by_test_id("stSliderThumbValue").locator("..").bounding_box()
    track = slider.bounding_box()
    y, margin = thumb["y"] + thumb["height"] / 2, thumb["width"] / 2
    page.mouse.move(thumb["x"] + margin, y)
    page.mouse.down()
    page.mouse.move(track["x"] + margin + share * (track["width"] - 2 * margin), y, steps=2)
    page.mouse.up()
