"""The book's own build steps, on tiny books."""

import io
import os
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from tools.execution import fingerprint
from tools.kernels import run
from tools.refresh import FRONT_MATTER, refresh

FIGURE = """
import pandas as pd
from discreg.plots import plot_losses
plot_losses(pd.DataFrame(dict(method=["mle"], epsilon=[0], loss=[1], stderr=[0])))
"""
SOLUTION = ":::{admonition} Solution\n:class: solution dropdown\nSo.\n:::"


def write(path, *cells):
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = new_notebook(cells=list(cells), metadata={"kernelspec": kernel})
    path.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, path)
    return path


def build(book, root):
    """The root page's HTML, and the warnings."""
    settings = {
        "extensions": ["myst_nb", "tools.extension"],
        "myst_enable_extensions": ["colon_fence", "dollarmath"],
        "nb_execution_mode": "cache",
        "exclude_patterns": ["_build"],
        "root_doc": root,
    }
    out, warnings = book / "_build" / "html", io.StringIO()
    with docutils_namespace():
        Sphinx(
            book, None, out, out / ".trees", "html", settings, None, warnings
        ).build()
    return (out / f"{root}.html").read_text("utf-8"), warnings.getvalue()


def test_fingerprint_follows_code_and_data_but_not_prose(tmp_path):
    def changes(name):
        before = fingerprint(tmp_path / "package", tmp_path)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(os.urandom(8))
        return fingerprint(tmp_path / "package", tmp_path) != before

    watched = ["package/a.py", "package/a.py", "package/b/c.csv", "requirements.txt"]
    assert all(map(changes, watched))
    ignored = ["package/__pycache__/a.pyc", "package/course/a.py", "tools/a.py"]
    assert not any(map(changes, [*ignored, "chapters/a.md"]))


def test_numbers_are_linked_and_checked(tmp_path):
    (tmp_path / "03-a.md").write_text(
        "# A\n\n$$\nx \\tag{3.1}\n$$\n\n:::{admonition} Theorem 3.2\nText.\n:::\n\n"
        "See Eq. 3.1, Lemma 9.9, `Eq. 8.8` and the paper's Eq. 7."
    )
    page, warnings = build(tmp_path, "03-a")
    assert 'href="#eq-3-1"' in page
    assert 'id="eq-3-1"' in page
    assert "Theorem 3.2 should have 3.1" in warnings
    assert "lemma-9-9" in warnings
    assert warnings.count("WARNING") == 2


def test_spaces_are_bound_in_prose_but_not_in_code_or_maths(tmp_path):
    (tmp_path / "a.md").write_text(
        "# A\n\nChapter 4 has ε = 1 ± 2, `x = 1` and $y = 2$. $\\square$\n\n    z = 3\n"
    )
    page = BeautifulSoup(build(tmp_path, "a")[0], "html.parser").section.get_text()
    shown = page.replace("\N{NO-BREAK SPACE}", "~")
    assert r"Chapter~4 has ε~=~1~±~2, x = 1 and \(y = 2\).~□" in shown
    assert "z = 3" in shown


def test_written_tables_are_numbered_with_their_captions(tmp_path):
    table = "\n\n| a |\n| - |\n| 1 |\n\n"
    (tmp_path / "rest.md").write_text(
        f"# A\n\n**Table R.1.** As Table R.3.{table}**Table R.3.** Late.{table}"
        "See Figure 9.9 and the paper's Figure 5b."
    )
    page, warnings = build(tmp_path, "rest")
    assert '<figure class="exhibit" id="table-r-1">' in page
    assert re.findall(r'href="#(table-.*?)"', page) == ["table-r-3"]
    assert "Table R.3 should have R.2" in warnings
    assert "figure-9-9" in warnings
    assert warnings.count("WARNING") == 2


@pytest.mark.slow
def test_computed_exhibits_get_captions_and_none_may_go_without(tmp_path):
    code = """
from matplotlib.figure import Figure
from discreg.explorers import Slider, explore
from discreg.plots import show, show_table
show(Figure((1, 1)), "Blank.", f"Figure 1.1. Only {6 * 7} <b>.")
explore(lambda fig, x: 0, "Blank.", caption="Figure 1.2. So.", x=Slider("x", [1, 2]))
show_table({"Loss": [0.25], "Name": ["<b>"]}, "Table 1.1. As Figure 1.2.")
show(Figure((1, 1)), "Blank.", "Table 1.2. The wrong kind.")
"""
    write(tmp_path / "01-a.ipynb", new_markdown_cell("# A"), new_code_cell(code))
    page, warnings = build(tmp_path, "01-a")
    ids = re.findall(r'<figure class="exhibit" id="(.*?)"', page)
    assert ids == ["figure-1-1", "figure-1-2", "table-1-1"]
    assert "<strong>Figure 1.1.</strong> Only 42 &lt;b&gt;.</figcaption>" in page
    assert '<td class="text-right"><p>0.25</p></td>' in page
    assert 'href="#figure-1-2"' in page
    assert 'type="range"' in page
    assert "start its caption with a number" in warnings
    assert warnings.count("WARNING") == 1


@pytest.mark.slow
def test_build_describes_figures_folds_solutions_and_is_never_stale(tmp_path):
    code = "print('read', open('data.txt').read())" + FIGURE
    write(
        tmp_path / "chapters" / "01-a.ipynb",
        new_markdown_cell(f"{FRONT_MATTER}# A\n\n{SOLUTION}"),
        new_code_cell(code, metadata={"tags": ["solution"]}),
    )
    for value in ("first", "second"):
        (tmp_path / "chapters" / "data.txt").write_text(value)
        page, warnings = build(tmp_path, "chapters/01-a")
        assert f"read {value}" in page
        assert warnings == ""
    assert "numbering" not in page
    assert 'alt="Mean loss against' in page
    assert '<p>So.</p>\n<div class="cell tag_solution' in page


@pytest.mark.slow
def test_a_chapter_saved_during_the_build_still_runs_as_the_books(tmp_path):
    late = write(tmp_path / "late", new_markdown_cell("# A"), new_code_cell(FIGURE))
    save = new_code_cell(f"import shutil; shutil.copy('{late.name}', '01-a.ipynb');")
    write(tmp_path / "01-a.ipynb", new_markdown_cell("# A"), save)
    page, warnings = build(tmp_path, "01-a")
    assert '<figure class="exhibit"' in page
    assert warnings == ""


def test_a_returned_figure_appears_once_with_alt_text(tmp_path):
    notebook = run(write(tmp_path / "a.ipynb", new_code_cell(FIGURE)), "live")
    (output,) = notebook.cells[0].outputs
    assert output.data["text/html"].startswith('<img alt="Mean loss against')


def test_refresh_stores_the_same_bytes_each_time(tmp_path):
    folded = new_code_cell("print(6 * 7)", metadata={"tags": ["hide-input"]})
    path = write(tmp_path / "a.ipynb", new_markdown_cell("# A"), folded)
    refresh(path)
    first = path.read_bytes()
    refresh(path)
    assert path.read_bytes() == first
    cell = nbformat.read(path, 4).cells[1]
    assert (cell.outputs[0].text, cell.metadata.jupyter.source_hidden) == ("42\n", True)
