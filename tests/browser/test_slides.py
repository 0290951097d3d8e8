"""The lectures' decks, opened from disk."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools.browser import watch

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("slides")]

DECKS = sorted(path.stem for path in Path(__file__).parents[2].glob("lectures/*.md"))

# What reaches out of the slide's body, or out of its own column.
OVERFLOWS = """() => Reveal.getSlides().flatMap((slide, number) => {
  Reveal.slide(number);
  const body = slide.querySelector(".content").getBoundingClientRect();
  const parts = ".exhibit, .exhibit :is(img, table, label), .words, mjx-math";
  return [...slide.querySelectorAll(parts)].filter((part) => {
    const box = part.getBoundingClientRect();
    const column = part.closest(".exhibit, .words").getBoundingClientRect();
    return box.top < body.top - 1 || box.bottom > body.bottom + 1
      || box.right > Math.min(column.right, body.right) + 1;
  }).map((part) => `${slide.querySelector("h1, h2").textContent}: ${part.tagName}`);
})"""


@pytest.fixture(scope="module", params=DECKS)
def opened(request, browser, disk):
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        faults = watch(page, disk)
        page.on("requestfailed", lambda failed: faults.append(failed.url))
        page.goto(f"{disk}/lectures/{request.param}.html")
        page.wait_for_selector(".reveal.ready")
        page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready)")
        page.wait_for_selector(".explorer :disabled", state="detached")
        yield page, faults


def go_to(part, reveals=0):
    slide = part.evaluate("part => Reveal.getIndices(part.closest('section')).h")
    part.page.evaluate(f"Reveal.slide({slide}, 0, {reveals - 1})")


def test_nothing_overflows_its_slide(opened):
    assert opened[0].evaluate(OVERFLOWS) == []


def test_maths_is_typeset(opened):
    page, _ = opened
    assert page.locator("mjx-container").count() > 0
    assert page.locator("mjx-merror, .notes mjx-container").count() == 0
    words = " ".join(page.locator(".sheet :is(h1, h2, .words)").all_text_contents())
    assert not {"\\", "$"} & set(words)


def test_every_slide_has_notes_and_an_answer_waits_for_its_key(opened):
    page, _ = opened
    assert all(notes.strip() for notes in page.locator(".notes").all_text_contents())
    answer = page.locator(".ask + .answer").first
    go_to(answer)
    expect(answer).to_be_hidden()
    page.keyboard.press("Space")
    expect(answer).to_be_visible()


def test_each_explorer_moves_and_then_gives_the_keys_back(opened):
    page, _ = opened
    explorers = page.locator(".explorer").all()
    assert explorers
    for explorer in explorers:
        go_to(explorer, reveals=1)
        picture = explorer.locator("img")
        before = picture.get_attribute("src")
        control = explorer.locator("[type=range], [type=radio]:not(:checked), select")
        control = control.first
        if control.get_attribute("type") == "range":
            at_left = control.input_value() == "0"
            x = control.bounding_box()["width"] - 4 if at_left else 4
            control.click(position={"x": x, "y": 10})
        elif control.get_attribute("type") == "radio":
            control.click()
        else:
            control.select_option(index=int(control.input_value() == "0"))
        expect(picture).not_to_have_attribute("src", before)
        page.wait_for_function("document.activeElement === document.body")
        place = page.evaluate("Reveal.getIndices()")
        page.keyboard.press("ArrowRight")
        assert page.evaluate("Reveal.getIndices()") != place


def test_the_speakers_window_shows_the_notes(opened):
    page, _ = opened
    page.evaluate("Reveal.slide(0)")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    with popup.value as window:
        notes = window.locator(".speaker-controls-notes .value")
        expect(notes).to_contain_text("Afterwards, students can", timeout=60_000)


def test_nothing_is_missing_or_fetched_from_outside(opened):
    assert opened[1] == []
