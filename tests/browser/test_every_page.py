from playwright.sync_api import expect

from pages.common.navigation import PAGES
from tests.browser.driver import PHONE, settle


def test_every_page_opens_by_link_on_a_phone_in_the_dark(browser, server):
    page = browser.new_page(viewport=PHONE, color_scheme="dark")
    for name, title in list(PAGES.items())[1:]:
        page.goto(f"{server.url}/{name}")
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        settle(page)
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= PHONE["width"]
    page.close()


def test_the_lab_and_the_menu_work_by_keyboard(page):
    def tab_to(name):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("(e = document.activeElement).ariaLabel || e.innerText") == name:
                return
        raise AssertionError(f"Tab never reaches {name}")

    page.goto("/")
    settle(page)
    tab_to("Cell size")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".verdict")).to_contain_text("Big cells")
    tab_to("Lessons")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Lessons")
