"""Lay out figures, explorers and tables, with their captions, for the site and PDF."""

import json
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

from discreg.plots.display import CAPTION_NUMBER
from tools.explorers import explorer_html

_RECORD_START = '{"exhibit": '

_logger = logging.getLogger(__name__)


# Docutils' own figures and table titles would be numbered again, and float in the PDF.
class Exhibit(nodes.General, nodes.Element):
    """A figure or a table, kept together with its caption."""


class Caption(nodes.General, nodes.TextElement):
    """The words of an exhibit."""


class LayOutExhibits(SphinxTransform):
    """Turn the kernel's records, and captioned Markdown tables, into exhibits."""

    # Before their numbers are checked and linked.
    default_priority = 212

    def apply(self, **kwargs: Any) -> None:
        for table in list(self.document.findall(nodes.table)):
            _caption_written_table(table)
        for node in list(self.document.findall(nodes.container)):
            if node.get("nb_element") == "mime_bundle":
                self._lay_out(node)
        exhibits = list(self.document.findall(Exhibit))
        if any(exhibit["number"] for exhibit in exhibits):
            for exhibit in exhibits:
                if not (exhibit["number"] or _is_in_solution(exhibit)):
                    message = 'start its caption with a number, as in "%s 3.1. "'
                    _logger.warning(message, exhibit["kind"], location=exhibit)

    def _lay_out(self, bundle: nodes.container) -> None:
        forms: dict[str, Any] = {form["mime_type"]: form for form in bundle[:]}
        text = forms["text/plain"].astext() if "text/plain" in forms else ""
        if not text.startswith(_RECORD_START):
            if bundle.next_node(nodes.image):
                _logger.warning("a figure needs show(figure, alt)", location=bundle)
            return
        record = json.loads(text)
        bundle.remove(forms["text/plain"])
        for image in bundle.findall(nodes.image):
            image["alt"], image["align"] = record["alt"], "center"
        if record["exhibit"] == "Explorer":
            self._add_controls(bundle, forms["image/png"], record)
        kind = "Table" if record["exhibit"] == "Table" else "Figure"
        exhibit = _replace(bundle, kind, _caption(record["caption"]))
        if kind == "Table":
            exhibit.append(_table(record["columns"]))
        else:
            exhibit.insert(0, bundle)

    def _add_controls(
        self, bundle: nodes.container, still: nodes.container, record: dict[str, Any]
    ) -> None:
        name = f"explorer-{self.env.new_serialno('explorer')}"
        try:
            page = nodes.raw(text=explorer_html(record, name), format="html")
        except ValueError as error:
            _logger.warning(str(error), location=bundle)
            return
        bundle += nodes.container("", page, mime_type="text/html")
        starts = (f"{c['label']}: {c['texts'][c['start']]}" for c in record["controls"])
        note = f"On the site this figure has controls. {'; '.join(starts)}."
        still += nodes.container(
            "", nodes.paragraph(text=note), classes=["explorer-start"]
        )


def add_exhibits(app: Sphinx) -> None:
    """Teach Sphinx to make exhibits, and to write them."""
    app.add_transform(LayOutExhibits)
    app.add_node(
        Exhibit,
        html=(_open_figure, _writes("</figure>\n")),
        latex=(_writes("\n\\begin{exhibit}\n"), _writes("\n\\end{exhibit}\n")),
    )
    app.add_node(
        Caption,
        html=(_writes("<figcaption>"), _writes("</figcaption>\n")),
        latex=(_writes("\n\\exhibitcaption{"), _writes("}\n")),
    )


def _writes(markup: str) -> Any:
    return lambda writer, node: writer.body.append(markup)


def _open_figure(writer: Any, node: Exhibit) -> None:
    writer.body.append(writer.starttag(node, "figure", CLASS="exhibit"))


def _replace(node: nodes.Element, kind: str, caption: Caption) -> Exhibit:
    """Put an exhibit that holds only the caption where the node was."""
    match = CAPTION_NUMBER.match(caption.astext())
    number = match[2] if match and match[1] == kind else ""
    exhibit = Exhibit(
        "", *([caption] if len(caption) else []), kind=kind, number=number
    )
    exhibit.source, exhibit.line = node.source, node.line
    node.parent.replace(node, exhibit)
    return exhibit


def _caption(text: str) -> Caption:
    if match := CAPTION_NUMBER.match(text):
        number = nodes.strong(text=match[0])
        return Caption("", "", number, nodes.Text(text[match.end() :]))
    return Caption(text=text)


def _caption_written_table(table: nodes.table) -> None:
    above = table.previous_sibling()
    if isinstance(above, nodes.paragraph) and CAPTION_NUMBER.match(above.astext()):
        table.parent.remove(table)
        _replace(above, "Table", Caption("", "", *above.children)).append(table)


def _table(columns: list[tuple[str, str, list[str]]]) -> nodes.table:
    headings, aligns, cells = zip(*columns, strict=True)

    def row(texts: tuple[str, ...]) -> nodes.row:
        entries = (
            nodes.entry("", nodes.paragraph(text=text), classes=[f"text-{align}"])
            for text, align in zip(texts, aligns, strict=True)
        )
        return nodes.row("", *entries)

    group = nodes.tgroup(cols=len(columns))
    group.extend(nodes.colspec(colwidth=1) for _ in columns)
    group += nodes.thead("", row(headings))
    group += nodes.tbody("", *map(row, zip(*cells, strict=True)))
    return nodes.table("", group, classes=["colwidths-auto"])


def _is_in_solution(node: nodes.Element | None) -> bool:
    if node is None:
        return False
    is_solution = {"solution", "tag_solution"}.intersection(node["classes"])
    return bool(is_solution) or _is_in_solution(node.parent)
