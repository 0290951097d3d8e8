"""The autograders and notebooks of version 0.1.0 keep their marks.

For each of its five sets, format1.tar.xz holds the zip that it built, and two notebooks
begun from its bundle: one with the model answers, and one with two slips and a blank.
The marks below are those that its grader gave them. Never rebuild the archive.
"""

import re
import tarfile
from pathlib import Path

import pytest

from tests.course.toy import run_class

MARKS = {
    "ps1-planning": {"solved": [6, 6, 6, 6], "slips": [6, 3, 3, 0]},
    "ps2-implied-prior": {"solved": [6, 6, 6, 6], "slips": [6, 3, 0, 3]},
    "ps3-lambda-returns": {"solved": [6, 6, 6, 6], "slips": [3, 3, 6, 0]},
    "ps4-epsilon-star": {"solved": [6, 6, 6, 6], "slips": [3, 3, 6, 0]},
    "ps5-project": {"solved": [4, 4, 10], "slips": [0, 2, 7]},
}


def stored(member):
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        return archive.extractfile(member).read()


def assert_same_marks(autograder, name, students, folder, sandbox):
    notebooks = {each: stored(f"{name}/class/{each}.ipynb") for each in students}
    rows = run_class(autograder, folder, notebooks, sandbox=sandbox)
    for student in students:
        row = rows[student]
        marks = [row[column] for column in row if re.match(r"q\d \(", column)]
        assert list(map(float, marks)) == MARKS[name][student]
        assert row["problems"] == ""


@pytest.mark.parametrize(
    "student", ["slips", pytest.param("solved", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("name", MARKS)
def test_an_old_zip_gives_the_same_marks(name, student, sandbox, tmp_path):
    autograder = tmp_path / "autograder.zip"
    autograder.write_bytes(stored(f"{name}/autograder.zip"))
    assert_same_marks(autograder, name, [student], tmp_path, sandbox)


@pytest.mark.slow
@pytest.mark.parametrize("name", MARKS)
def test_a_new_zip_gives_old_notebooks_the_same_marks(built, name, sandbox, tmp_path):
    autograder = built / name / "autograder" / f"{name}-autograder.zip"
    assert_same_marks(autograder, name, MARKS[name], tmp_path, sandbox)
