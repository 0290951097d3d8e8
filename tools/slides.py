"""A Sphinx extension that makes a reveal.js deck of each file in ``lectures/``.

It runs after the chapters are written, and copies their figures from the built pages.
docs/lectures.md gives the format.
"""

import copy
import re
import shutil
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from jinja2 import Template
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from sphinx.application import Sphinx
from sphinx.util import logging

from tools.numbering import numbered_name

_STATIC = Path(__file__).with_name("slides_static")
_REVEAL = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")
_ROLE = re.compile(r"(Show|Ask|Answer|Notes): ")

_logger = logging.getLogger(__name__)


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect these steps to Sphinx."""
    app.connect("build-finished", _add_to_site)
    return {"parallel_read_safe": True}


class Chapters:
    """The built chapters, from which a deck takes whatever has a number."""

    def __init__(self, site: Path) -> None:
        self._site = site
        self._pages: dict[Path, dict[str, Tag]] = {}

    def take(self, name: str, quote: str) -> Tag:
        """A copy of ``Figure 3.2``, say, whose links lead back to its chapter.

        No other figure there may hold ``quote``, or a renumbering could go unseen.
        """
        chapter = name.rpartition(" ")[2].partition(".")[0].zfill(2)
        page = next(self._site.glob(f"chapters/{chapter}-*.html"), None)
        blocks = self._numbered(page) if page else {}
        if page is None or name not in blocks:
            raise ValueError(f"it shows {name}, which no chapter has")
        holders = [
            other
            for other, block in blocks.items()
            if other.split()[0] == name.split()[0] and quote in _wording(block)
        ]
        if holders != [name]:
            raise ValueError(
                f"`{quote}` should be in {name} alone, "
                f"but is in {' and '.join(holders) or 'none of its kind'}"
            )
        return _moved(blocks[name], page)

    def _numbered(self, page: Path) -> dict[str, Tag]:
        if page not in self._pages:
            self._pages[page] = {
                name: block
                for block in _parse(page.read_text("utf-8")).select("[id]")
                if (name := numbered_name(str(block["id"])))
            }
        return self._pages[page]


def write_decks(lectures: Path, site: Path) -> list[str]:
    """Write ``site/lectures``, and list what is wrong with any deck left out."""
    folder = site / "lectures"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(_STATIC, folder / "static", ignore=shutil.ignore_patterns("*.html"))
    for name in _REVEAL:
        source = files("sphinx_revealjs") / "_static" / "revealjs" / name
        (folder / "static" / source.name).write_bytes(source.read_bytes())
    template = Template((_STATIC / "deck.html").read_text("utf-8"))
    chapters, faults = Chapters(site), []
    for path in sorted(lectures.glob("*.md")):
        try:
            slides = _slides(path.read_text("utf-8"), chapters)
        except ValueError as error:
            faults.append(f"lectures/{path.name}: {error}")
        else:
            page = template.render(slides=slides)
            (folder / f"{path.stem}.html").write_text(page, "utf-8")
    return faults


def _add_to_site(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        for fault in write_decks(Path(app.srcdir, "lectures"), Path(app.outdir)):
            _logger.warning(fault)


def _slides(markdown: str, chapters: Chapters) -> list[dict[str, list[Tag]]]:
    """Each slide's blocks, under ``heading``, ``exhibit``, ``words`` and ``notes``."""
    slides: list[dict[str, list[Tag]]] = []
    reader = MarkdownIt("commonmark").use(dollarmath_plugin, renderer=_for_mathjax)
    for block in _parse(reader.render(markdown)).find_all(True, recursive=False):
        if block.name in ("h1", "h2"):
            slides.append({"heading": [block], "exhibit": [], "words": [], "notes": []})
        elif not slides:
            raise ValueError("it must begin with a heading")
        else:
            _place(block, slides[-1], chapters)
    return slides


def _place(block: Tag, slide: dict[str, list[Tag]], chapters: Chapters) -> None:
    match = _ROLE.match(block.get_text())
    role = match[1].lower() if match else ""
    if match:
        opening = next(block.strings)
        opening.replace_with(opening.removeprefix(match[0]))
        # A second question could give away the answer to the first.
        waits = role == "answer" or (role == "ask" and _has_question(slide))
        block["class"] = f"{role} fragment" if waits else role
    if role == "show":
        if not block.code:
            raise ValueError(f"quote a few words of {block.get_text()}, in backticks")
        quote = block.code.extract().get_text()
        block = chapters.take(block.get_text().strip(), quote)
    if block.name != "figure":
        slide["notes" if role == "notes" else "words"].append(block)
    elif slide["exhibit"]:
        raise ValueError(f"“{slide['heading'][0].get_text()}” has room for one exhibit")
    else:
        slide["exhibit"].append(block)
        # Both would give away the answer to a question that comes before them.
        asked = _has_question(slide)
        block["class"] = "exhibit fragment" if asked else "exhibit"
        for caption in block.select("figcaption"):
            words = _parse(f"<p>{caption.extract().decode_contents()}</p>").select("p")
            words[0]["class"] = "finding fragment" if asked else "finding"
            slide["words"] += words


def _has_question(slide: dict[str, list[Tag]]) -> bool:
    return any(each.get("class") == "ask" for each in slide["words"])


def _wording(block: Tag) -> str:
    """An exhibit's caption, a theorem's text, or an equation's TeX."""
    return " ".join((block.figcaption or block).get_text().split())


def _moved(original: Tag, page: Path) -> Tag:
    block = copy.copy(original)
    for link in block.select("a[href]"):
        address = str(link["href"])
        if link.img:
            link.unwrap()
        elif "://" not in address:
            link["href"] = f"../chapters/{page.name * address.startswith('#')}{address}"
    # Each chapter counts its explorers from 0, and a deck may draw on several.
    for part in block.select(".explorer-controls *"):
        for attribute in {"id", "name", "aria-labelledby"}.intersection(part.attrs):
            part[attribute] = f"{block['id']}-{part[attribute]}"
    return block


def _for_mathjax(tex: str, options: dict[str, Any]) -> str:
    return escape(rf"\[{tex}\]" if options["display_mode"] else rf"\({tex}\)")


def _parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")
