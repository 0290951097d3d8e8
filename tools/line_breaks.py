"""Keep together what reads badly on two lines."""

import re

from docutils import nodes
from sphinx.addnodes import desc_signature
from sphinx.application import Sphinx

_BINDING_SPACE = re.compile(r"(?<=Chapter) (?=\d)| (?=[±=] [−\d])|(?<= [±=]) (?=[−\d])")
_VERBATIM = nodes.literal | nodes.math | nodes.FixedTextElement | desc_signature


def forbid_bad_breaks(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Bind "Chapter 4", "2 ± 1" and "ε = 1", and maths to what lies beside it."""
    for text in list(doctree.findall(nodes.Text)):
        if _BINDING_SPACE.search(text) and not _is_verbatim(text):
            bound = _BINDING_SPACE.sub("\N{NO-BREAK SPACE}", text)
            text.parent.replace(text, nodes.Text(bound))
    is_html = app.builder.format == "html"
    for formula in list(doctree.findall(nodes.math)):
        if formula.astext() == r"\square":
            _tie_end_of_proof(formula, is_html)
    if is_html:
        _keep_punctuation_with_maths(doctree)


def _is_verbatim(node: nodes.Node | None) -> bool:
    return node is not None and (
        isinstance(node, _VERBATIM) or _is_verbatim(node.parent)
    )


def _tie_end_of_proof(square: nodes.math, is_html: bool) -> None:
    line = square.parent
    place = line.index(square)
    # No space, of any kind, would hold a formula to its line in a browser.
    if is_html:
        line[place] = nodes.Text("\N{WHITE SQUARE}")
    if place and isinstance(text := line[place - 1], nodes.Text):
        line[place - 1] = nodes.Text(text.rstrip() + "\N{NO-BREAK SPACE}")


def _keep_punctuation_with_maths(doctree: nodes.document) -> None:
    # A browser may break the line on either side of a formula, even before a comma.
    for formula in list(doctree.findall(nodes.math)):
        line = formula.parent
        place = line.index(formula)
        group = nodes.inline(classes=["unbroken"])
        line[place] = group
        group += formula
        if place and isinstance(text := line[place - 1], nodes.Text):
            rest, opening, _ = re.split(r"([(\[“‘]*)\Z", text, maxsplit=1)
            line[place - 1] = nodes.Text(rest)
            group.insert(0, nodes.Text(opening))
        if place + 1 < len(line) and isinstance(text := line[place + 1], nodes.Text):
            _, closing, rest = re.split(r"\A(\S*)", text, maxsplit=1)
            line[place + 1] = nodes.Text(rest)
            group += nodes.Text(closing)
