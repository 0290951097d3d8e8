"""Check the chapters' written-out numbers, and link each mention to its target."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

from tools.exhibits import Caption, Exhibit

_KINDS = "Theorem|Lemma|Proposition|Corollary|Definition|Algorithm|Exercise|Eq\\."
_MENTION = re.compile(rf"\b({_KINDS}|Figure|Table)\s((?:\d+|[A-Z])\.\d+)\b")
_CHAPTER = re.compile(r"\b(Chapter (\d+))\b")
_TAG = re.compile(r"\\tag\{(\d+\.\d+)\}")
_NOT_PROSE = (
    nodes.title,
    nodes.literal,
    nodes.FixedTextElement,
    nodes.math,
    nodes.reference,
    addnodes.pending_xref,
)

_logger = logging.getLogger(__name__)


class LinkNumbers(SphinxTransform):
    """Label what is numbered, and link mentions and citations."""

    # Before docutils hands each target's id to the node that follows it.
    default_priority = 215

    def apply(self, **kwargs: Any) -> None:
        seen: Counter[str] = Counter()
        page = self.env.docname.rpartition("/")[2]
        chapter = re.match(r"0?(\d+)-", page)
        prefix = chapter[1] if chapter else page[0].upper()
        for node, kind, number in list(self._numbered()):
            seen[kind] += 1
            due = f"{prefix}.{seen[kind]}"
            if number != due:
                _logger.warning(f"{kind} {number} should have {due}", location=node)
            target = nodes.target(names=[_label(kind, number)])
            node.parent.insert(node.parent.index(node), target)
            self.document.note_explicit_target(target)
        for text in list(self.document.findall(nodes.Text)):
            if _MENTION.search(text) and _is_prose(text) and not _is_own_number(text):
                text.parent.replace(text, list(self._with_links(text)))
        for docstring in list(self.document.findall(addnodes.desc_content)):
            for text in list(docstring.findall(nodes.Text)):
                if _CHAPTER.search(text) and _is_prose(text):
                    text.parent.replace(text, list(self._with_chapter_links(text)))
        for link in self.document.findall(addnodes.pending_xref):
            # JupyterLab needs the file's name in a citation; Sphinx needs only the key.
            if link["reftarget"].endswith("bibliography") and link.get("reftargetid"):
                link.attributes.update(self._reference(link["reftargetid"]))

    def _numbered(self) -> Iterator[tuple[nodes.Element, str, str]]:
        for box in self.document.findall(nodes.admonition):
            if title := _MENTION.match(box[0].astext()):
                yield box, title[1], title[2]
        for exhibit in self.document.findall(Exhibit):
            if exhibit["number"]:
                yield exhibit, exhibit["kind"], exhibit["number"]
        for equation in self.document.findall(nodes.math_block):
            if tag := _TAG.search(equation.astext()):
                # Sphinx's own wrapper, split, may not hold a tag.
                equation["nowrap"] = True
                tex = equation.astext().strip()
                equation[:] = [
                    nodes.Text(f"\\begin{{equation*}}{tex}\\end{{equation*}}")
                ]
                yield equation, "Eq.", tag[1]

    def _with_links(self, text: nodes.Text) -> Iterator[nodes.Node]:
        before, *rest = _MENTION.split(text)
        yield nodes.Text(before)
        for kind, number, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            words = nodes.inline(text=f"{kind}\N{NO-BREAK SPACE}{number}")
            reference = self._reference(_label(kind, number))
            yield addnodes.pending_xref("", words, **reference)
            yield nodes.Text(after)

    def _with_chapter_links(self, text: nodes.Text) -> Iterator[nodes.Node]:
        before, *rest = _CHAPTER.split(text)
        yield nodes.Text(before)
        for words, number, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            start = f"chapters/{number.zfill(2)}-"
            page = next((p for p in self.env.found_docs if p.startswith(start)), start)
            reference = self._reference(f"/{page}") | {"reftype": "doc"}
            yield addnodes.pending_xref("", nodes.inline(text=words), **reference)
            yield nodes.Text(after)

    def _reference(self, label: str) -> dict[str, Any]:
        return {
            "refdoc": self.env.docname,
            "refdomain": "std",
            "reftype": "ref",
            "reftarget": label,
            "refexplicit": True,
            "refwarn": True,
        }


def numbered_name(label: str) -> str | None:
    """``Eq. 7.4`` for the label ``eq-7-4``, or None if it labels nothing numbered."""
    kind, _, number = label.partition("-")
    name = f"{kind.title()}{'.' * (kind == 'eq')} {number.replace('-', '.').upper()}"
    return name if _MENTION.fullmatch(name) else None


def _label(kind: str, number: str) -> str:
    return f"{kind.rstrip('.').lower()}-{number.replace('.', '-')}"


def _is_prose(node: nodes.Node) -> bool:
    parent = node.parent
    return parent is None or (not isinstance(parent, _NOT_PROSE) and _is_prose(parent))


def _is_own_number(text: nodes.Text) -> bool:
    bold = text.parent
    is_in_caption = isinstance(bold, nodes.strong) and isinstance(bold.parent, Caption)
    return is_in_caption and bold.parent.astext().startswith(text)
