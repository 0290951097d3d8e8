"""Milliseconds from a key press on a slider to the repainted figure.

Needs the built site. Usage: python -m benchmarks.sliders [CHAPTER_TO_RUN_IN_LAB...]
"""

import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Locator, Page

from tools.browser import chromium, run_in_lab, serve

SITE = Path("_build/html")
# JupyterLab must first run a chapter, so only two quick ones are timed unless asked.
LAB_CHAPTERS = ("chapters/03-equivalence.ipynb", "chapters/07-epsilon-star.ipynb")
MOVES = 8
TARGET_MS = 50

_POSITION = "slider => slider.value ?? slider.ariaValueNow"
# The clock stops once the new picture has loaded and the next frame is painted.
_START_CLOCK = """explorer => {
  window.repaint = new Promise((resolve) => {
    let start;
    window.clock?.abort();
    window.clock = new AbortController();
    const once = {capture: true, once: true, signal: clock.signal};
    explorer.addEventListener("keydown", () => (start = performance.now()), once);
    const stop = () => setTimeout(() => resolve(performance.now() - start));
    explorer.addEventListener("load", () => requestAnimationFrame(stop), once);
    setTimeout(() => resolve(null), 3000);
  });
}"""


def repaint_times(page: Page, explorer: Locator, slider: Locator) -> list[float]:
    """Step to the right end, then the left, timing each frame on its first showing."""
    explorer.scroll_into_view_if_needed()
    slider.focus()
    times: list[float] = []
    seen = {explorer.locator("img").get_attribute("src")}
    for key in ("ArrowRight", "ArrowLeft"):
        while len(times) < MOVES:
            explorer.evaluate(_START_CLOCK)
            position = slider.evaluate(_POSITION)
            page.keyboard.press(key)
            # Waiting here first keeps the next question out of the time measured.
            page.wait_for_timeout(TARGET_MS)
            if slider.evaluate(_POSITION) == position:
                break
            if (elapsed := page.evaluate("window.repaint")) is None:
                continue
            if (frame := explorer.locator("img").get_attribute("src")) not in seen:
                seen.add(frame)
                times.append(elapsed)
    return times


def report(title: str, page: Page, explorers: Locator, slider: str) -> None:
    """Print a row of times over every slider of the page."""
    times = [
        elapsed
        for explorer in explorers.filter(visible=True).all()
        for handle in explorer.locator(slider).all()
        for elapsed in repaint_times(page, explorer, handle)
    ]
    if not times:
        raise SystemExit(f"{title}: no slider repainted its figure.")
    late = sum(elapsed > TARGET_MS for elapsed in times)
    middle, worst = statistics.median(times), max(times)
    print(f"{title} | {middle:.0f} | {worst:.0f} | {late} of {len(times)}", flush=True)


def main(lab_chapters: Sequence[str] = LAB_CHAPTERS) -> None:
    """Time every chapter of the site, and these chapters in JupyterLab."""
    if not SITE.exists():
        raise SystemExit(f"{SITE} is missing; run `make book` first.")
    print(f"slider repaint | median ms | worst ms | frames over {TARGET_MS} ms")
    with chromium() as browser, serve(SITE) as address:
        for path in sorted(SITE.glob("chapters/[0-9]*.html")):
            with browser.new_page() as page:
                page.goto(f"{address}/chapters/{path.name}")
                page.evaluate("pageIsSet")
                page.wait_for_selector(".explorer :disabled", state="detached")
                explorers = page.locator(".explorer:has([type=range])")
                report(f"site, {path.stem}", page, explorers, "[type=range]")
        for path in map(Path, lab_chapters):
            with run_in_lab(browser, path) as page:
                explorers = page.locator(".widget-vbox:has(.noUi-handle)")
                report(f"JupyterLab, {path.stem}", page, explorers, ".noUi-handle")


if __name__ == "__main__":
    main(sys.argv[1:] or LAB_CHAPTERS)
