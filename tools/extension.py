"""The Sphinx extension that ``_config.yml`` loads."""

import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config

from tools.cells import FinishCells
from tools.execution import cache_late_edit, choose_cache, fill_cache
from tools.exhibits import add_exhibits
from tools.line_breaks import forbid_bad_breaks
from tools.numbering import LinkNumbers
from tools.pdf import arrange_pdf
from tools.refresh import FRONT_MATTER

_EXPLORER_SCRIPT = Path(__file__).with_name("explorer.js")
_LINK_TO_DOCS = re.compile(
    r'(id="([\w.]+)">\s*<a class="viewcode-back" href="[./]*([^"]+)\.html#)([\w.]+)'
)


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect the book's steps to Sphinx."""
    app.connect("config-inited", choose_cache)
    app.connect("config-inited", _ship_explorer_script)
    app.connect("env-before-read-docs", fill_cache)
    app.connect("source-read", cache_late_edit)
    app.connect("source-read", _drop_front_matter)
    app.connect("html-page-context", _mend_links_from_source)
    app.connect("doctree-resolved", arrange_pdf)
    app.connect("doctree-resolved", forbid_bad_breaks)
    app.connect("doctree-resolved", _set_downloads_as_words)
    add_exhibits(app)
    app.add_transform(LinkNumbers)
    app.add_transform(FinishCells)
    return {"parallel_read_safe": True}


def _ship_explorer_script(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(_EXPLORER_SCRIPT))
    app.add_js_file(_EXPLORER_SCRIPT.name)


def _drop_front_matter(app: Sphinx, docname: str, source: list[str]) -> None:
    # It is meant for JupyterLab, and MyST-NB would read it as a heading.
    if Path(app.env.doc2path(docname)).suffix == ".ipynb":
        notebook = nbformat.reads(source[0], as_version=4)
        notebook.cells[0].source = notebook.cells[0].source.removeprefix(FRONT_MATTER)
        source[0] = nbformat.writes(notebook)


def _mend_links_from_source(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    # Viewcode assumes that all of a module's names are documented under one prefix.
    def mended(link: re.Match[str]) -> str:
        start, name, docname, anchor = link.groups()
        anchors = [
            entry.node_id
            for entry in app.env.domaindata["py"]["objects"].values()
            if entry.docname == docname and entry.node_id.endswith(f".{name}")
        ]
        return start + (anchor if anchor in anchors or not anchors else anchors[0])

    if page.startswith("_modules/"):
        context["body"] = _LINK_TO_DOCS.sub(mended, context["body"])


def _set_downloads_as_words(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    # Sphinx takes a download's text for a file's name, and sets it as code.
    for link in doctree.findall(addnodes.download_reference):
        if link["refexplicit"] and "download" in link[0].get("classes", ()):
            link[:] = [nodes.inline(text=link.astext())]
