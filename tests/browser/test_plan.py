from playwright.sync_api import expect

import occupancy_core as oc
from occupancy_core.simulation.county import TARGET
from tests.browser.driver import settle
from tests.browser.test_map import open_simulated
from tests.browser.test_records import click, downloaded, pick


def test_the_answers_follow_the_goals(page):
    open_simulated(page, "/plan")
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
    pick(page, "How sure", "80%")
    pick(page, "A decline of", "15%")
    page.get_by_label("Visits in a season").fill("600")
    page.keyboard.press("Enter")
    settle(page)
    click(page, "Include new ground")

    goals = {"confidence": 0.8, "decline": 0.15, "budget": 600, "new_ground": True}
    plan = oc.plan(oc.simulate_season(seed=1).records, TARGET, **goals)
    for sentence in plan.sentences:
        expect(page.get_by_text(sentence)).to_be_visible()
    assert downloaded(page, "Download the list") == plan.to_csv()
