import io

import pandas as pd
from playwright.sync_api import expect

import occupancy_core as oc
from occupancy_core.simulation.county import TARGET
from tests.browser.actions import click, downloaded, open_simulated, pick, upload
from tests.browser.driver import settle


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


def test_named_sites_get_a_plan_and_the_reason_for_no_map(page):
    sheet = pd.read_csv(io.BytesIO(oc.simulate_season(seed=1).records.to_csv()))
    sheet["site"] = "Pond " + sheet["gridref"]
    page.goto("/plan")
    settle(page)
    upload(page, "ponds.csv", oc.to_csv(sheet[["species", "datetime", "site", "recorder"]]))
    expect(page.get_by_text("blank visits to a site")).to_be_visible()
    expect(page.get_by_text("name their sites but do not place them")).to_be_visible()
