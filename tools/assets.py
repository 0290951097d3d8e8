"""A Sphinx extension that keeps what a page fetches small.

``templates/layout.html`` drops Font Awesome's script and Sphinx's search index.
"""

from pathlib import Path
from typing import Any

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from PIL import Image
from sphinx.application import Sphinx
from sphinx.config import Config

# The theme's icons that the pages show. Any other makes a page fetch the whole font.
_ICONS = (
    *("angle-left", "angle-right", "arrow-up", "bars", "chevron-down"),
    *("circle-half-stroke", "download", "expand", "file", "file-pdf", "file-zipper"),
    *("list", "magnifying-glass", "moon", "sun", "up-right-from-square", "xmark"),
)
_WHOLE_FONT = "vendor/fontawesome/webfonts/fa-solid-900.ttf"
_FONT_FACE = """@font-face {{
  font-family: "Font Awesome 6 Free";
  font-weight: 900;
  font-display: block;
  src: url(icons.woff);
  unicode-range: U+20, {characters};
}}
"""


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect these steps to Sphinx."""
    app.connect("config-inited", _load_mathjax_in_parts)
    app.connect("html-page-context", _drop_unused, priority=900)
    app.connect("html-page-context", _show_figures_as_webp)
    app.connect("build-finished", _write_icons)
    app.add_css_file("icons.css")
    return {"parallel_read_safe": True}


def _load_mathjax_in_parts(app: Sphinx, config: Config) -> None:
    # A third of the combined script is a context menu. _config.yml lists the parts.
    config.mathjax_path = "mathjax/startup.js"


def _drop_unused(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    # Jupyter Book always loads these. Thebe's stub is declared twice: a script error.
    unused = ["thebe"]
    if 'class="sd-' not in context.get("body", ""):
        unused += ["sphinx-design", "design-tabs"]

    def is_used(asset: Any) -> bool:
        text = f"{asset.filename} {asset.attributes.get('body')}".lower()
        return not any(name in text for name in unused)

    for kind in ("script_files", "css_files"):
        context[kind][:] = filter(is_used, context[kind])


def _show_figures_as_webp(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    # The same pixels in half the bytes. The PDF needs the PNGs.
    for source, name in list(app.builder.images.items()):
        if name.endswith(".png") and f"_images/{name}" in context.get("body", ""):
            webp = Path(app.outdir, "_images", name).with_suffix(".webp")
            webp.parent.mkdir(exist_ok=True)
            with Image.open(Path(app.srcdir, source)) as figure:
                figure.save(webp, lossless=True, method=1, quality=20)
            context["body"] = context["body"].replace(name, webp.name)
            del app.builder.images[source]


def _write_icons(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    static = Path(app.outdir, "_static")
    font = TTFont(static / _WHOLE_FONT, recalcTimestamp=False)
    subsetter = Subsetter(Options(layout_features=[]))
    subsetter.populate(glyphs=_ICONS)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(static / "icons.woff")
    characters = ", ".join(f"U+{code:X}" for code in font.getBestCmap())
    (static / "icons.css").write_text(_FONT_FACE.format(characters=characters), "utf-8")
