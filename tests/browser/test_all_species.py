import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import settle


def test_the_table_can_be_cancelled_run_saved_and_followed_to_a_species(page):
    page.goto("/all_species")
    page.get_by_role("button", name="Try a simulated ten-year scheme").click()
    start = page.get_by_role("button", name="Analyse all 41 species")
    start.click(timeout=60_000)
    page.get_by_role("button", name="Cancel").click()
    start.click(timeout=60_000)
    expect(page.get_by_text("Of 41 species")).to_be_visible(timeout=180_000)
    settle(page)
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button").click()
    saved = pd.read_csv(download.value.path())
    assert abs(saved.set_index("species").loc["Target species", "occupancy"] - 0.3) < 0.06

    grid = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(grid["x"] + 16, grid["y"] + 52)
    page.get_by_role("button", name="Open its trend").click()
    expect(page.get_by_role("heading", name="Trend", exact=True)).to_be_visible(timeout=60_000)
    settle(page)
    expect(page.get_by_text(saved["species"][0]).last).to_be_visible()
