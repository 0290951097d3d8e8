"""An explorer as HTML that needs no kernel. ``explorer.js`` brings it to life."""

import base64
import gzip
import html
import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

MAX_BYTES = 500_000

_PART_START = re.compile(r"(?=<g[ >]|<path id=|<defs>|</defs>)")
# Matplotlib numbers its groups, which would make equal parts of two frames differ.
_GROUP_ID = re.compile(r'<g id="[^"]*"')
_SPACE = re.compile(r"\s+")
# Positions need only hundredths of a point. Scale factors, all small, keep theirs.
_EXCESS_DIGITS = re.compile(r"(?<=[ (\"])(-?\d\d+\.\d\d)\d+")


def explorer_html(record: dict[str, Any], name: str) -> str:
    """The controls, the starting picture, and every frame as gzipped JSON.

    ``record`` is what ``explore`` hands to the build. ``name`` is unique on the page.
    """
    controls, frames = record["controls"], list(map(_compact, record["frames"]))
    parts, recipes = share_parts(frames)
    texts = [control["texts"] for control in controls]
    data = _packed({"texts": texts, "parts": parts, "frames": recipes})
    if len(data) > MAX_BYTES:
        raise ValueError(
            f"The explorer's frames take {len(data) / 1e6:.2f} MB compressed; the "
            f"limit is {MAX_BYTES / 1e6:g} MB. Use fewer values, or draw fewer points."
        )
    start = 0
    for control in controls:
        start = start * len(control["texts"]) + control["start"]
    rows = (_control(f"{name}-{i}", **control) for i, control in enumerate(controls))
    width, height = record["figsize"]
    return (
        f'<div class="explorer"><div class="explorer-controls">{"".join(rows)}</div>'
        f'<img alt="{html.escape(record["alt"])}" '
        f'src="data:image/svg+xml,{quote(frames[start], safe=" =/:;,")}" '
        f'style="width:100%;aspect-ratio:{width}/{height}">'
        f'<script type="application/gzip">{data}</script></div>'
    )


def share_parts(svgs: Iterable[str]) -> tuple[list[str], list[list[int]]]:
    """Each distinct part once, and for each frame the parts that it is joined from."""
    numbers: dict[str, int] = {}
    recipes = [
        [numbers.setdefault(p, len(numbers)) for p in _PART_START.split(svg) if p]
        for svg in svgs
    ]
    return list(numbers), recipes


def _packed(data: dict[str, Any]) -> str:
    # In the page itself, because a page opened from disk may fetch no data file.
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()


def _compact(svg: str) -> str:
    svg = _SPACE.sub(" ", svg[svg.index("<svg") :]).replace("> <", "><")
    return _EXCESS_DIGITS.sub(r"\1", _GROUP_ID.sub("<g", svg))


def _control(name: str, label: str, form: str, texts: list[str], start: int) -> str:
    width, shown = max(map(len, texts)), list(map(html.escape, texts))
    # The script enables them, and a reload must not bring back an old position.
    idle, named = 'autocomplete="off" disabled', f'aria-labelledby="{name}"'
    if form == "slider":
        field = (
            f'<input type="range" {named} min="0" max="{len(texts) - 1}" '
            f'value="{start}" {idle}><span class="explorer-value" '
            f'style="min-width:{width}ch">{shown[start]}</span>'
        )
    elif form == "menu":
        options = (
            f'<option value="{i}"{" selected" * (i == start)}>{text}</option>'
            for i, text in enumerate(shown)
        )
        field = f"<select {named} {idle}>{''.join(options)}</select>"
    else:
        buttons = (
            f'<label><input type="radio" name="{name}" value="{i}"'
            f"{' checked' * (i == start)} {idle}>{text}</label>"
            for i, text in enumerate(shown)
        )
        field = f'<div role="radiogroup" {named}>{"".join(buttons)}</div>'
    title = f'<span id="{name}">{html.escape(label)}</span>'
    return f'<div class="explorer-control">{title}{field}</div>'
