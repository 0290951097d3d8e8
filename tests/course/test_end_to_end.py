"""The real sets, by the routes that instructors and students take."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import dill
import nbformat
import pytest
from bs4 import BeautifulSoup

from discreg.course.grade import grade

pytestmark = pytest.mark.slow

FIRST = "ps1-planning"


def autograder(built, name):
    return built / name / "autograder" / f"{name}-autograder.zip"


def test_the_solution_earns_every_mark_and_the_blank_none(built, name, tmp_path):
    (tmp_path / "in").mkdir()
    for copy in ("autograder", "student"):
        shutil.copy(built / name / copy / f"{name}.ipynb", tmp_path / "in" / copy)
    gradebook = grade(
        autograder(built, name), tmp_path / "in", tmp_path / "out", timeout=900, jobs=2
    )
    solved, blank = csv.DictReader(gradebook.read_text("utf-8-sig").splitlines())
    assert solved["automatic"] == solved["out of"] != "0"
    assert blank["automatic"] == "0"
    assert solved["problems"] == blank["problems"] == ""


def test_the_command_grades_a_set_by_name_and_only_once(built, tmp_path):
    shutil.copytree(built / FIRST, tmp_path / "_build" / "assignments" / FIRST)
    (tmp_path / "in").mkdir()
    shutil.copy(built / FIRST / "autograder" / f"{FIRST}.ipynb", tmp_path / "in")
    command = [sys.executable, "-m", "discreg.course", "grade", FIRST, "in", "out"]
    first, second = (
        subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        for _ in range(2)
    )
    assert (first.stdout, first.stderr) == ("Wrote out/gradebook.csv\n", "")
    assert second.returncode == 1 and "out is not empty" in second.stderr
    assert '.ipynb",24,24,' in (tmp_path / "out" / "gradebook.csv").read_text()


def as_gradescope(zip_file, folder):
    shutil.unpack_archive(zip_file, folder / "source")
    (folder / "results").mkdir()
    subprocess.run([sys.executable, "source/run_otter.py"], cwd=folder, check=True)
    results = dill.loads((folder / "results" / "results.pkl").read_bytes())
    assert (results.total, results.possible) == (18, 24)
    return folder / "results" / "results.json"


def as_otter_run(zip_file, folder):
    command = ["-m", "otter", "run", "-a", zip_file, "submission/renamed.ipynb"]
    subprocess.run([sys.executable, *command], cwd=folder, check=True)
    return folder / "results.json"


@pytest.mark.parametrize("route", [as_gradescope, as_otter_run])
def test_the_zip_shows_marks_once_published_and_no_hidden_test(built, tmp_path, route):
    notebook = nbformat.read(built / FIRST / "autograder" / f"{FIRST}.ipynb", 4)
    for cell in notebook.cells:
        if cell.source.startswith("def best_policy"):
            cell.source = (
                "def best_policy(T, R, gamma, allowed):\n"
                "    raise ValueError(f'Given {len(R)} states')"
            )
    (tmp_path / "submission").mkdir()
    nbformat.write(notebook, tmp_path / "submission" / "renamed.ipynb")
    results = route(autograder(built, FIRST), tmp_path).read_text()
    scored = [test for test in json.loads(results)["tests"] if "score" in test]
    scores = {test["name"]: test["score"] for test in scored}
    assert scores == {"q1": 6, "q2": 0, "q4": 6, "q5": 6}
    assert {test["visibility"] for test in scored} == {"after_published"}
    # The visible checks have 8 states and 1; the hidden tests have 4 and 12.
    assert set(re.findall(r"Given (\d+) states", results)) == {"8", "1"}
    assert not re.search("test_against_every_policy|test_distant_prize", results)


def test_the_bundles_work_in_a_clean_environment(built, tmp_path):
    """Install a bundle's requirements alone, then check each set as a student would."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    environment.pop("DISCREG_MODE", None)
    python = tmp_path / "venv" / "bin" / "python"
    environment["PATH"] = f"{python.parent}{os.pathsep}{environment['PATH']}"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    requirements = built / FIRST / "student" / "requirements.txt"
    install = ["-m", "uv", "pip", "install", "-q", "-p", python, "-r", requirements]
    subprocess.run([sys.executable, *install], cwd=tmp_path, check=True)

    for bundle in sorted(built.glob("*/*.zip")):
        folder, file = tmp_path / bundle.stem, f"{bundle.stem}.ipynb"
        shutil.unpack_archive(bundle, folder)
        # The solved cells, under the student's metadata, which holds the checks.
        notebook = nbformat.read(folder / file, 4)
        notebook.cells = nbformat.read(bundle.parent / "autograder" / file, 4).cells
        notebook.cells.append(nbformat.v4.new_code_cell("print(discreg.__file__)"))
        (folder / file).unlink()
        file = "renamed.ipynb"
        nbformat.write(notebook, folder / file)
        command = [python.with_name("jupyter"), "execute", "--inplace", file]
        subprocess.run(command, cwd=folder, env=environment, check=True)

        cells = nbformat.read(folder / file, 4).cells
        checks = [cell for cell in cells if cell.source.startswith("grader.check")]
        verdicts = [cell.outputs[0].data["text/plain"] for cell in checks]
        assert verdicts and all("All test cases passed" in each for each in verdicts)
        assert cells[-1].outputs[0].text.startswith(str(folder.resolve()))


def test_the_site_offers_each_set_and_no_secret(sources, leaks):
    site = sources.parent / "_build" / "html"
    assert site.is_dir(), "Run `make book` first."
    offered = {path.name for path in site.glob("_downloads/*/*")}
    for source in sources.glob("*.ipynb"):
        assert {source.name, f"{source.stem}.zip"} <= offered
    for path in site.rglob("*"):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                content = b"\n".join(map(archive.read, archive.namelist()))
            assert leaks(content) == [], path
        elif path.suffix in {".html", ".ipynb", ".md", ".py", ".txt"}:
            assert leaks(path.read_bytes()) == [], path


def test_the_guides_explorers_have_the_controls_that_it_names(sources):
    book = sources.parent
    guide = (book / "chapters" / "instructors.md").read_text("utf-8")
    rows = re.findall(r'(?m)^\| Figure (\d+)\.(\d+) \|.*\| "(.*)" \|$', guide)
    assert len(rows) == guide.count("\n| Figure ") > 0
    for chapter, number, label in rows:
        (page,) = book.glob(f"_build/html/chapters/{chapter:0>2}-*.html")
        parts = BeautifulSoup(page.read_text("utf-8"), "html.parser")
        controls = parts.select_one(f"#figure-{chapter}-{number} .explorer-controls")
        assert label in controls.get_text()
