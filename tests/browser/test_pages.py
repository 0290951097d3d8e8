"""What must hold on every page of the built site."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from axe_playwright_python.sync_playwright import Axe

from tools.browser import watch

pytestmark = pytest.mark.slow

CONTENTS = (Path(__file__).parents[2] / "_toc.yml").read_text()
PAGES = re.findall(r"(?:root|file): (\S+)", CONTENTS)
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 700}
COLOUR_RULES = ["color-contrast", "link-in-text-block"]

UNFOLD = """() => {
  const all = (selector) => document.querySelectorAll(selector);
  all("article details").forEach((box) => (box.open = true));
  all(".toggle-hidden > .admonition-title").forEach((title) => title.click());
}"""
PROSE = """article => {
  const copy = article.cloneNode(true);
  const others = copy.querySelectorAll("pre, code, script, style, mjx-container");
  others.forEach((element) => element.remove());
  return copy.textContent;
}"""

SCROLLING = """article => [...article.querySelectorAll(":not(mjx-container *)")]
  .filter(e => e.clientWidth && e.scrollWidth > e.clientWidth + 1)
  .filter(e => ["auto", "scroll"].includes(getComputedStyle(e).overflowX))
  .map(e => ({
    text: e.textContent.slice(0, 80),
    isResult: e.matches(".cell_output *, :has(table)"),
    isMarked: getComputedStyle(e).boxShadow.includes("inset"),
  }))"""


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in PAGES],
)
def visit(request, browser, site):
    """One load of a page, with everything unfolded and every fault noted."""
    with browser.new_page(viewport=DESKTOP, reduced_motion="reduce") as page:
        faults = watch(page, site)
        responses = []
        page.context.on("response", lambda response: responses.append(response))
        page.goto(f"{site}/{request.param}.html")
        page.evaluate("pageIsSet")
        page.wait_for_selector(".explorer :disabled", state="detached")
        page.add_style_tag(content="*, ::before { transition: none !important }")
        page.evaluate(UNFOLD)
        yield SimpleNamespace(page=page, faults=faults, responses=responses)


def resized(page, size):
    """The page at this size, once overflow.js has fitted it."""
    page.set_viewport_size(size)
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")
    return page


@pytest.fixture
def page(visit):
    return resized(visit.page, DESKTOP)


@pytest.fixture
def phone(visit):
    return resized(visit.page, PHONE)


def test_no_outside_request_missing_file_or_script_error(visit):
    assert visit.faults == []


def test_maths_and_markup_are_typeset(page):
    assert page.locator(".math:not(:has(mjx-container))").all_text_contents() == []
    # MathJax shows an unknown macro in red, and a syntax error as an merror.
    wrong = page.locator("mjx-merror, mjx-container [style*='color: red']")
    assert wrong.all_text_contents() == []
    prose = page.locator("article.bd-article").evaluate(PROSE)
    assert re.findall(r".{0,30}(?:\$|\\[a-zA-Z(\[]|:::|:class:).{0,30}", prose) == []


def test_equations_fit_a_desktop_column(page):
    cut = page.locator("article div.math").evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 4)"
        ".map(e => e.textContent)"
    )
    assert cut == []


def test_no_formula_is_a_tab_stop_or_parts_from_its_punctuation(page):
    assert page.locator("mjx-container[tabindex='0']").count() == 0
    after = page.locator("span.math").evaluate_all(
        """all => all.filter(e => getComputedStyle(e.parentNode).whiteSpace != "nowrap")
          .map(e => e.nextSibling?.textContent ?? "")"""
    )
    assert [text for text in after if re.match(r"[,.;:)]", text)] == []


@pytest.mark.parametrize("width", [1024, 1200, 1280, 1440])
def test_88_columns_of_code_fit_a_desktop(visit, width):
    page = resized(visit.page, DESKTOP | {"width": width})
    lines = page.locator("article .highlight pre").evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1)"
        ".map(e => e.textContent.split('\\n').sort((a, b) => b.length - a.length)[0])"
    )
    assert [line for line in lines if len(line) <= 88] == []


def test_a_phone_shows_every_result_and_marks_whatever_scrolls(phone):
    for box in ("html", ".bd-article-container"):
        assert phone.locator(box).evaluate("e => e.scrollWidth - e.clientWidth") <= 1
    wide = phone.locator("article").evaluate(SCROLLING)
    assert [box for box in wide if box["isResult"] or not box["isMarked"]] == []


def test_every_control_changes_its_own_figure(page):
    pictures = page.locator(".explorer img")
    sources = "all => all.map(picture => picture.src)"
    for index, explorer in enumerate(page.locator(".explorer").all()):
        for control in explorer.locator(".explorer-control").all():
            field = control.locator("[type=range], select, input:checked")
            start, before = field.input_value(), pictures.evaluate_all(sources)
            changed = set()
            for key in ("Home", "End", "ArrowLeft", "ArrowLeft"):
                field.press(key)
                pictures.nth(index).evaluate("picture => picture.decode()")
                after = pictures.evaluate_all(sources)
                changed |= {i for i in range(len(after)) if after[i] != before[i]}
            assert changed == {index}, control.inner_text()
            if field.get_attribute("type") == "range":
                field.fill(start)
            elif field.get_attribute("type") == "radio":
                control.locator(f"[value='{start}']").check()
            else:
                field.select_option(start)


def test_every_figure_and_result_table_has_a_number(page):
    bare = page.locator(
        ".cell_output :is(img, table)"
        ":not(.solution *, figure:has(> figcaption > strong:first-child) *)"
    )
    assert bare.evaluate_all("all => all.map(e => e.alt ?? e.textContent)") == []


def test_all_that_a_first_visit_fetches_weighs_under_the_limit(visit, page):
    page.locator(".prev-next-area").scroll_into_view_if_needed()
    page.evaluate("document.fonts.ready.then(() => {})")
    # Uncompressed, and with every fold open, so with every font that the maths needs.
    sizes = {
        response.url: int(response.headers["content-length"])
        for response in visit.responses
        if response.url.startswith("http") and response.status == 200
    }
    assert page.url in sizes
    assert sum(sizes.values()) < 2_500_000, sizes


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_no_serious_accessibility_finding(page, theme):
    page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
    # A link changes colour under the pointer.
    for link in page.locator("article p a:visible").all()[:1]:
        link.hover()
    # The theme makes overflowing code focusable a moment after a resize.
    page.evaluate("dispatchEvent(new Event('resize'))")
    page.wait_for_timeout(500)
    # MathJax's glyph boxes are hidden from screen readers, and very slow to check.
    content = {"include": ["article.bd-article"], "exclude": ["mjx-container"]}
    # Only the colours differ in the dark.
    rules = {"runOnly": COLOUR_RULES} if theme == "dark" else {}
    results = Axe().run(page, content, {"resultTypes": ["violations"], **rules})
    findings = [
        (violation["id"], node["html"][:120], node["failureSummary"])
        for violation in results.response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert findings == []
