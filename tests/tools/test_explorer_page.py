"""An explorer on the site, from the kernel's record to the browser."""

import base64
import gzip
import json
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import tools
from discreg.explorers import Choice, Slider, explore
from discreg.plots import display
from tools.browser import chromium
from tools.explorers import explorer_html


def draw(figure, n, name, state):
    figure.text(0, 0.5, "The same </script> in every frame")
    figure.text(0, 0, f"{n} {name} {state}")


@pytest.fixture
def page(monkeypatch):
    bundles = []
    monkeypatch.setenv(display.MODE_VARIABLE, "book")
    monkeypatch.setattr(display, "display", lambda bundle, **_: bundles.append(bundle))
    explore(
        draw,
        '"><b>',
        figsize=(4, 1),
        n=Slider("<b>", [1, 2], start=2, step=0.1),
        name=Choice("Name", {"</script><b>": "x", "<!--": "y"}),
        state=Choice("State", range(6), start=4),
    )
    return explorer_html(json.loads(bundles[0]["text/plain"]), "first")


def test_shared_parts_rebuild_every_frame_and_labels_stay_text(page):
    markup, _, script = page.partition("<script")
    packed = re.search(r">(.*?)</script>", script)[1]
    data = json.loads(gzip.decompress(base64.b64decode(packed)))
    frames = ["".join(data["parts"][i] for i in parts) for parts in data["frames"]]
    due = [f"{n} {name} {state}" for n in "12" for name in "xy" for state in range(6)]
    assert [re.findall(r"<!-- (.*?) -->", svg)[-1] for svg in frames] == due
    assert all(ElementTree.fromstring(svg).tag.endswith("svg") for svg in frames)
    assert sum(map(len, data["parts"])) < sum(map(len, frames)) / 5
    assert "<!-- 2 x 4 -->" in unquote(markup)
    assert "<b>" not in markup
    assert data["texts"][1] == ["</script><b>", "<!--"]


@pytest.mark.slow
def test_a_slider_buttons_and_a_menu_choose_the_frame(page):
    script = Path(tools.__file__).with_name("explorer.js").read_text()
    with chromium() as browser, browser.new_page() as tab:
        tab.set_content(f"{page}<script>{script}</script>")
        tab.wait_for_selector("input:enabled")
        tab.get_by_role("slider", name="<b>").press("ArrowLeft")
        tab.get_by_role("radio", name="<!--").check()
        tab.get_by_role("combobox", name="State").select_option("3")
        assert "<!-- 1 y 3 -->" in unquote(tab.locator("img").get_attribute("src"))
