"""Maths, sliders and Run in the system's Firefox, over WebDriver BiDi."""

import json
import shutil
import subprocess
import time
from contextlib import closing

import nbformat
import pytest
import websocket

from tools.chapter import exercises

pytestmark = pytest.mark.slow

CHAPTER = "chapters/03-equivalence"
PATIENCE_SECONDS = 180
END_KEY = "\ue010"
# Firefox would otherwise call its makers as it starts: send that nowhere.
NO_NETWORK = """
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
"""


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.2)
    return value


class Tab:
    def __init__(self, connection):
        self.connection = connection
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.connection.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.send(
            "browsingContext.navigate", context=self.context, url=url, wait="complete"
        )

    def evaluate(self, expression):
        reply = self.send(
            "script.evaluate",
            expression=f"{{ const $ = s => document.querySelector(s); {expression} }}",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def press(self, key):
        stroke = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": stroke}
        self.send("input.performActions", context=self.context, actions=[keyboard])


@pytest.fixture
def tab(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Install Firefox, and put it on the path."
    (tmp_path / "user.js").write_text(NO_NETWORK)
    command = [
        program,
        "--headless",
        "--profile",
        tmp_path,
        "--remote-debugging-port=0",
    ]
    with subprocess.Popen(command) as firefox:
        try:
            record = tmp_path / "WebDriverBiDiServer.json"
            server = json.loads(until(lambda: record.exists() and record.read_text()))
            address = f"ws://127.0.0.1:{server['ws_port']}/session"
            connection = websocket.create_connection(
                address, PATIENCE_SECONDS, suppress_origin=True
            )
            with closing(connection):
                yield Tab(connection)
        finally:
            firefox.terminate()


@pytest.mark.parametrize("place", ["site", "disk"])
def test_maths_icons_and_sliders(tab, place, request):
    tab.goto(f"{request.getfixturevalue(place)}/{CHAPTER}.html")
    tab.evaluate("pageIsSet")
    assert tab.evaluate("$('.math:not(:has(mjx-math)), mjx-merror') === null")
    assert tab.evaluate("$('div.math mjx-math').getBoundingClientRect().height") > 10
    fonts = tab.evaluate(
        """document.fonts.ready.then(all => [...all]
          .filter(font => font.status == "loaded").map(font => font.family).join())"""
    )
    assert "Font Awesome" in fonts
    assert "MJXTEX" in fonts

    until(lambda: tab.evaluate("$('.explorer :disabled') === null"))
    before = tab.evaluate("$('.explorer img').src")
    tab.evaluate("$('.explorer [type=range]').focus()")
    tab.press(END_KEY)
    assert tab.evaluate("$('.explorer img').src") != before
    tab.evaluate("$('.explorer img').decode()")


def test_run(tab, site, pytestconfig):
    tab.goto(f"{site}/{CHAPTER}.html")

    def run():
        tab.evaluate("$('.run').click()")
        until(lambda: tab.evaluate("$('.run').textContent") == "Run")
        return tab.evaluate("$('.run-output').textContent")

    assert run().startswith("Not yet. ")
    notebook = nbformat.read(pytestconfig.rootpath / f"{CHAPTER}.ipynb", 4)
    exercise = exercises(notebook)[0]
    tab.evaluate("$('.edit').click()")
    until(lambda: tab.evaluate("!$('.reset').hidden"))
    code = json.dumps(f"{exercise.starter}\n{exercise.solution}")
    tab.evaluate(f"$('.run-panel script').code = {code}")
    assert run() == "Correct.\n"
