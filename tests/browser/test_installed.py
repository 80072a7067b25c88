import os
import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import serve, settle


def test_the_wheel_serves_the_themed_dashboard_to_this_computer_only(page, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    with serve(cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}) as server:
        page.goto(f"{server.url}/lessons")
        settle(page)
        lock_in = page.get_by_role("button", name="Lock in")
        expect(lock_in).to_have_css("background-color", "rgb(0, 114, 178)")
        page.get_by_role("button", name="Teacher's plan").click()
        expect(page.get_by_text("A 90-minute workshop")).to_be_visible()
        assert str(site / "occupancy_dashboard" / "app.py") in server.process.cmdline()
        ends = [end for c in server.process.net_connections() for end in (c.laddr, c.raddr) if end]
        assert {end.ip for end in ends} == {"127.0.0.1"}
