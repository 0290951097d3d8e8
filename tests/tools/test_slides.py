"""Decks, made from two tiny built chapters."""

import pytest
from bs4 import BeautifulSoup

from tools.slides import write_decks

CHAPTER = """
<div class="math" id="eq-{0}-1">x = {0}</div>
<figure class="exhibit" id="figure-{0}-1">
<div class="explorer-controls"><span id="explorer-0-0">World</span>
<input type="radio" name="explorer-0-0" aria-labelledby="explorer-0-0"></div>
<figcaption>Figure {0}.1. It obeys <a href="#eq-{0}-1">Eq. {0}.1</a>.</figcaption>
</figure>
<figure class="exhibit" id="figure-{0}-2">
<figcaption>Figure {0}.2. It
breaks the rule.</figcaption>
</figure>
"""
FIRST = "Show: Figure 3.1 `obeys`"


@pytest.fixture
def make(tmp_path):
    site = tmp_path / "site"
    (site / "chapters").mkdir(parents=True)
    for number in (3, 13):
        (site / f"chapters/{number:02}-topic.html").write_text(CHAPTER.format(number))

    def make(*blocks):
        (tmp_path / "talk.md").write_text("\n\n".join(blocks), "utf-8")
        faults = write_decks(tmp_path, site)
        deck = site / "lectures" / "talk.html"
        return faults or BeautifulSoup(deck.read_text("utf-8"), "html.parser")

    return make


def test_a_slide_takes_its_parts_from_the_chapter(make):
    deck = make("# T", "## $a<b$", "Show: Eq. 13.1 `x =`", FIRST, "Notes: *Go*.")
    _, slide = deck.select("section")
    assert slide.h2.text == r"\(a<b\)"
    assert slide.select_one(".words .math").text == "x = 13"
    assert slide.select_one(".finding").text == "Figure 3.1. It obeys Eq. 3.1."
    assert slide.a["href"] == "../chapters/03-topic.html#eq-3-1"
    assert slide.aside.text == "Go."


def test_what_follows_a_question_waits_for_a_key(make):
    ask = "Ask: Well?"
    deck = make("# Before", ask, FIRST, "## After", FIRST, ask, "Answer: Yes.", ask)
    waiting = [
        [part["class"][0] for part in slide.select(".fragment")]
        for slide in deck.select("section")
    ]
    assert waiting == [["exhibit", "finding"], ["answer", "ask"]]


def test_two_chapters_buttons_stay_apart(make):
    deck = make("# One", FIRST, "## Two", "Show: Figure 13.1 `obeys`")
    first, second = deck.select("input")
    assert first["name"] != second["name"]
    assert deck.find(id=second["aria-labelledby"]).parent is second.parent


@pytest.mark.parametrize(
    ("blocks", "fault"),
    [
        (["# T", "Show: Figure 3.3 `a`"], "it shows Figure 3.3, which no chapter has"),
        (["# T", "Show: Table 4.1 `a`"], "it shows Table 4.1, which no chapter has"),
        (["# T", "Show: Eq. 3.1"], "quote a few words of Eq. 3.1, in backticks"),
        (["# T", FIRST, FIRST], "“T” has room for one exhibit"),
        (["Hello", "# T"], "it must begin with a heading"),
    ],
)
def test_a_faulty_deck_is_named(make, blocks, fault):
    assert make(*blocks) == [f"lectures/talk.md: {fault}"]


@pytest.mark.parametrize(
    ("quote", "place"),
    [
        ("It breaks the rule", "Figure 3.2"),
        ("It", "Figure 3.1 and Figure 3.2"),
        ("World", "none of its kind"),
        ("x = 3", "none of its kind"),
    ],
)
def test_a_quotation_must_single_out_its_figure(make, quote, place):
    assert make("# T", f"Show: Figure 3.1 `{quote}`") == [
        f"lectures/talk.md: `{quote}` should be in Figure 3.1 alone, but is in {place}"
    ]
