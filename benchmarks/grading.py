"""Time the grader's command, sandbox and all: ``python -m benchmarks.grading``.

It grades a Canvas zip of Set 1, in which one student in five hands in the blank copy
and the rest the solutions. Then it grades each set's solutions alone.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from discreg.course.build import build

SOURCES = Path(__file__).parents[1] / "assignments"
STUDENTS = 30


def grading_seconds(built: Path, students: int) -> float:
    """The command's wall time for a class, whose marks must come out right."""
    blank = [student % 5 == 4 for student in range(students)]
    with tempfile.TemporaryDirectory() as scratch:
        export, grades = Path(scratch, "submissions.zip"), Path(scratch, "grades")
        with zipfile.ZipFile(export, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, is_blank in enumerate(blank, 100):
                folder = built / ("student" if is_blank else "autograder")
                name = f"{built.name}.ipynb"
                archive.write(folder / name, f"student_{number}_{number}_{name}")
        autograder = built / "autograder" / f"{built.name}-autograder.zip"
        command = [sys.executable, "-m", "discreg.course", "grade"]
        start = time.perf_counter()
        subprocess.run(
            [*command, autograder, export, grades], check=True, stdout=subprocess.PIPE
        )
        seconds = time.perf_counter() - start
        gradebook = (grades / "gradebook.csv").read_text("utf-8-sig")
    for row, is_blank in zip(
        csv.DictReader(gradebook.splitlines()), blank, strict=True
    ):
        assert row["automatic"] == ("0" if is_blank else row["out of"]), row
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as output:
        names = build(SOURCES, Path(output))
        print(f"set | students | seconds on {os.cpu_count()} cores | for each student")
        for name, students in [(names[0], STUDENTS), *((name, 1) for name in names)]:
            seconds = grading_seconds(Path(output, name), students)
            cells = [name, students, f"{seconds:.1f}", f"{seconds / students:.1f}"]
            print(*cells, sep=" | ", flush=True)
