from playwright.sync_api import expect

from tests.browser.driver import settle


def bias(page, method):
    card = page.locator(".cards dl > div").filter(has_text=method).locator("dd")
    return float(card.inner_text(timeout=120_000).split()[0].replace("−", "-"))


def test_a_fault_its_cure_and_the_trap_are_shown_and_linked(page):
    page.goto("/remedies")
    assert bias(page, "Plain model") > 3 > abs(bias(page, "Recommended"))
    page.get_by_role("radio", name="The textbook cure").click()
    assert bias(page, "Textbook recorder effect") > 10
    settle(page)
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)
    page.reload()
    assert bias(page, "Textbook recorder effect") > 10
