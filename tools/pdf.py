"""Adjust the book's tree for LaTeX. ``_latex/discreg.sty`` defines what it asks for."""

import math
import textwrap

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx_jupyterbook_latex.nodes import CellInput, RootHeader

from tools.exhibits import Exhibit

# As on the site. Any other box is blue.
_BOX_COLOURS = {
    **dict.fromkeys(("goals", "try", "question"), "green"),
    **dict.fromkeys(("proof", "solution"), "grey"),
    "disagreement": "orange",
}
_PRINTED = nodes.title | nodes.paragraph | nodes.literal_block | nodes.math_block
_LONG_TABLE_ROWS = 30
_SHORT_BLOCK_LINES = 16
_LINE_CHARACTERS = 95


def arrange_pdf(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Make each adjustment, if this build is the PDF's."""
    if app.builder.format != "latex":
        return
    _open_special_pages(doctree, app.config.root_doc)
    for table in list(doctree.findall(nodes.table)):
        _align_columns(table)
    for equation in list(doctree.findall(nodes.math_block)):
        # Sphinx ends a paragraph before a label, which leaves a blank line.
        if isinstance(label := equation.previous_sibling(), nodes.target):
            _insert_before(label, nodes.comment())
    for block in list(doctree.findall(_is_box_or_code)):
        if _lines(block) <= _SHORT_BLOCK_LINES:
            _keep_whole(block)
    for box in list(doctree.findall(nodes.admonition)):
        colour = next(filter(None, map(_BOX_COLOURS.get, box["classes"])), "blue")
        _insert_before(box, _latex(rf"\boxcolour{{{colour}}}"))
    for entry in list(doctree.findall(addnodes.desc)):
        _set_api_entry(entry)


def _open_special_pages(doctree: nodes.document, welcome: str) -> None:
    # LaTeX would leave the first page untitled, and number appendices as chapters.
    commands = {welcome: r"\welcomechapter", "Appendices": r"\appendix"}
    for section in doctree.findall(nodes.section):
        if command := commands.pop(section.get("docname"), None):
            section.insert(1, _latex(command))
        if section.get("docname") == "chapters/bibliography":
            section.insert(1, _latex(r"\begin{hanging}"))
            section.append(_latex(r"\end{hanging}"))
    for heading in list(doctree.findall(RootHeader)):
        words = [_latex(r"\section*{"), *heading.children, _latex("}")]
        heading.parent.replace(heading, nodes.inline("", "", *words))


def _align_columns(table: nodes.table) -> None:
    # An empty paragraph would double the height of its row.
    for paragraph in list(table.findall(nodes.paragraph)):
        if not paragraph.astext():
            paragraph.parent.remove(paragraph)
    # LaTeX ignores the cells' classes, and a long table takes no such columns.
    rows = list(table.findall(nodes.row))
    if len(rows) <= _LONG_TABLE_ROWS:
        cells = rows[0].findall(nodes.entry)
        spec = "".join("R" if "text-right" in c["classes"] else "L" for c in cells)
        _insert_before(table, addnodes.tabular_col_spec(spec=spec))


def _set_api_entry(entry: addnodes.desc) -> None:
    for rubric in list(entry.findall(nodes.rubric)):
        rubric.replace_self(_latex(rf"\apiheading{{{rubric.astext()}}}"))
    for value in list(entry.findall(nodes.inline)):
        # Outside code, TeX would join two straight quotes into a curly one.
        if "default_value" in value["classes"]:
            value.parent.replace(value, nodes.literal(text=value.astext()))


def _keep_whole(block: nodes.Element) -> None:
    # With its label, so that a link leads to the right page.
    label = block.previous_sibling()
    first = label if isinstance(label, nodes.target) else block
    _insert_before(first, _latex(r"\begin{unbroken}"))
    block.parent.insert(block.parent.index(block) + 1, _latex(r"\end{unbroken}"))


def _is_box_or_code(node: nodes.Node) -> bool:
    return isinstance(node, nodes.admonition | CellInput)


def _lines(block: nodes.Element) -> float:
    """Roughly how many lines the block takes."""
    if block.next_node(Exhibit):
        return math.inf
    parts = block.findall(lambda node: isinstance(node, _PRINTED))
    lines = (line for part in parts for line in part.astext().splitlines())
    return sum(len(textwrap.wrap(line, _LINE_CHARACTERS)) for line in lines)


def _insert_before(node: nodes.Element, new: nodes.Node) -> None:
    node.parent.insert(node.parent.index(node), new)


def _latex(text: str) -> nodes.raw:
    return nodes.raw(text=text, format="latex")
