"""Exercises that run in the page."""

from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from tools.browser import watch
from tools.chapter import exercises

pytestmark = pytest.mark.slow

CHAPTERS = sorted(Path(__file__).parents[2].glob("chapters/[0-9]*.ipynb"))
EXERCISES = {path.stem: exercises(nbformat.read(path, 4)) for path in CHAPTERS}
EXAMPLE = "03-equivalence"
PATIENCE = {"timeout": 120_000}


@pytest.fixture
def page(browser, site):
    with browser.new_page(reduced_motion="reduce") as page:
        page.set_default_timeout(PATIENCE["timeout"])
        faults = watch(page, site)
        # Typesetting is slow, and tested elsewhere.
        page.route("**/tex-chtml.js", lambda route: route.fulfill(body=""))
        yield page
    assert faults == []


def write(panel, code):
    if panel.locator(".edit").is_visible():
        panel.locator(".edit").click()
    panel.locator(".reset").wait_for()
    panel.locator(".cm-content").press("ControlOrMeta+a")
    panel.page.keyboard.insert_text(code)


def run(panel):
    panel.locator(".run").click()
    expect(panel.locator(".run")).to_have_text("Run", **PATIENCE)
    expect(panel.locator(".run-status")).to_be_empty()
    return panel.locator(".run-output").text_content()


def solved(exercise):
    return f"{exercise.starter}\n{exercise.solution}"


@pytest.mark.parametrize("chapter", [name for name in EXERCISES if EXERCISES[name]])
def test_each_check_fails_its_starter_and_passes_its_solution(page, site, chapter):
    page.goto(f"{site}/chapters/{chapter}.html")
    panels = page.locator(".run-panel").all()
    for panel, exercise in zip(panels, EXERCISES[chapter], strict=True):
        assert "Not yet. " in run(panel), exercise.function
        write(panel, solved(exercise))
        verdict = run(panel)
        assert verdict.endswith("Correct.\n"), verdict
        assert "Warning" not in verdict


def test_nothing_is_fetched_until_asked_and_edits_survive_a_reload(page, site):
    fetched = []
    page.context.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{site}/chapters/{EXAMPLE}.html")
    assert [url.rpartition("/")[2] for url in fetched if "_python" in url] == [
        "exercises.js"
    ]
    panel = page.locator(".run-panel").last
    write(panel, "mine = '</script>'!")
    page.keyboard.press("Backspace")
    page.reload()
    expect(panel.locator(".cm-content")).to_have_text("mine = '</script>'", **PATIENCE)
    assert page.locator(".cm-content").count() == 1
    assert [url for url in fetched if url.endswith((".wasm", ".zip"))] == []

    panel.get_by_role("button", name="Start again").click()
    expect(panel.locator(".cm-content")).to_contain_text(
        EXERCISES[EXAMPLE][-1].function
    )
    page.reload()
    expect(panel.locator(".edit")).to_be_visible()


def test_errors_show_the_line_and_a_loop_can_be_stopped(page, site):
    page.goto(f"{site}/chapters/{EXAMPLE}.html")
    panel, exercise = page.locator(".run-panel").first, EXERCISES[EXAMPLE][0]
    mistakes = {
        "x = 1\ny = (2 +": ["line 2", "y = (2 +", "SyntaxError"],
        "x = 1\n\nraise KeyError('<b>')": ["line 3", "KeyError: '<b>'"],
        f"def {exercise.function}(*_):\n    return 1 / 0": [
            "line 2 of",
            ": return 1 / 0",
        ],
        "raise SystemExit": ["SystemExit"],
        "print('no end of line', end='')": ["no end of line", "NameError"],
        "for i in range(9999): print(i)": ["0\n1\n", "left out", "9998\nNot yet."],
    }
    for code, phrases in mistakes.items():
        write(panel, code)
        output = run(panel)
        assert all(phrase in output for phrase in ["Not yet.", *phrases]), output
        assert "attempt" not in output

    write(panel, "while True: print('again')")
    page.keyboard.press("Shift+Enter")
    expect(panel.locator(".run-output")).to_contain_text("again", **PATIENCE)
    panel.get_by_role("button", name="Stop").click()
    expect(panel.locator(".run-status")).to_have_text("Stopped.")
    write(panel, solved(exercise))
    assert run(panel) == "Correct.\n"


def test_run_works_again_after_a_failed_download(browser, site):
    with browser.new_page() as page:
        page.context.route("**/packages.zip", lambda route: route.abort(), times=1)
        page.goto(f"{site}/chapters/{EXAMPLE}.html")
        panel = page.locator(".run-panel").first
        panel.locator(".run").click()
        expect(panel.locator(".run-status")).to_contain_text("failed", **PATIENCE)
        assert run(panel).startswith("Not yet. ")


@pytest.mark.parametrize("folder", ["html", "site"])
def test_from_disk_a_page_shows_the_starter_and_how_to_run_it(browser, built, folder):
    with browser.new_page() as page:
        page.goto((built.with_name(folder) / f"chapters/{EXAMPLE}.html").as_uri())
        box = page.locator(".exercise:has(.tag_starter)").first
        assert box.locator("pre").inner_text().strip() == EXERCISES[EXAMPLE][0].starter
        expect(box.locator(".how-to-run a")).to_have_attribute("href", "running.html")
        assert page.locator(".run-panel").count() == 0
