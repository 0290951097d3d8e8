"""The built site with a keyboard alone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("keyboard")]

CHAPTERS = sorted(
    p.stem for p in Path(__file__).parents[2].glob("chapters/[0-9]*.ipynb")
)
FIRST_SLIDER = (
    "document.activeElement == document.querySelector('.explorer [type=range]')"
)
UNVISITED = """all => all.filter(e => e.checkVisibility({visibilityProperty: true}))
  .filter(e => !e.closest(".toggle-hidden > :not(.admonition-title)"))
  .filter(e => !visited.has(e)).map(e => e.outerHTML.slice(0, 120))"""


@pytest.fixture
def visit(browser, site):
    with browser.new_page(reduced_motion="reduce") as page:

        def open_chapter(name):
            page.goto(f"{site}/chapters/{name}.html")
            page.wait_for_selector(".explorer :disabled", state="detached")
            return page

        yield open_chapter


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_tab_alone_reaches_the_first_slider_in_under_25_presses(visit, chapter):
    page = visit(chapter)
    presses = 0
    while not page.evaluate(FIRST_SLIDER) and presses < 200:
        page.keyboard.press("Tab")
        presses += 1
    assert presses < 25


def test_a_skip_link_leads_to_the_first_explorer(visit):
    page = visit(CHAPTERS[8])
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".explorer").first.locator(":focus")).to_have_count(1)


def test_the_arrow_keys_reach_all_that_tab_passes_over(visit):
    page = visit(CHAPTERS[8])
    page.evaluate(
        """window.visited = new Set();
        addEventListener("focusin", (event) => visited.add(event.target))"""
    )
    last = page.locator(".right-next").element_handle()
    for _ in range(500):
        is_link = page.evaluate("document.activeElement.matches('a, button, summary')")
        page.keyboard.press("ArrowRight" if is_link else "Tab")
        if last.evaluate("link => visited.has(link)"):
            break
    passed_over = page.locator(":is(a, button, summary)[tabindex='-1']")
    assert passed_over.count() > 40
    assert passed_over.evaluate_all(UNVISITED) == []
    expect(page.locator(".key-hint")).to_be_in_viewport()


def test_the_contents_are_one_stop_from_which_down_leads_on(visit):
    page = visit(CHAPTERS[8])
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url(f"**/{CHAPTERS[9]}.html")
