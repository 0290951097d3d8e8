"""The grader, on a one-question set and a class of troubled students."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from discreg.course import running
from discreg.course.grade import grade
from tests.course.toy import (
    CHECK,
    RIGHT,
    SPIN,
    WRONG,
    eventually,
    hand_in,
    notebook,
    read,
    run_class,
    zipped,
)


def leave_children(record):
    """A cell that starts two sleepers, one in its own session, and records all ids."""
    return (
        "import os, subprocess\n"
        "ids = [subprocess.Popen(['sleep', '300'], start_new_session=new).pid\n"
        "       for new in (False, True)]\n"
        "open('ids', 'w').write(' '.join(map(str, [os.getpid(), *ids])))\n"
        f"os.rename('ids', {str(record)!r})"
    )


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


# Each submission, with its marks and the reason that the gradebook must give.
CLASS = {
    "Zoë O'Neil (1), final.ipynb": (notebook(RIGHT), 2, ""),
    "x" * 249 + ".ipynb": (notebook(f"%%time\n{RIGHT}"), 2, ""),
    "magic.ipynb": (notebook(f"%matplotlib widget\n!echo hello\n{RIGHT}"), 2, ""),
    "loud.ipynb": (notebook("for _ in range(300): print('x' * 10**6)", RIGHT), 2, ""),
    "indent.ipynb": (notebook("if 1:\n    1\n  2", RIGHT), 2, "IndentationError"),
    "asks.ipynb": (notebook("input()", "raise SystemExit", RIGHT), 2, "EOFError"),
    "quits.ipynb": (notebook(f"exit()\n{RIGHT}"), 2, ""),
    "typo.ipynb": (notebook(RIGHT, "nq.pi"), 2, "not defined. At line 1 of your cell"),
    "other.ipynb": (notebook(RIGHT, otter={"assignment_name": "ps9"}), 2, "for ps9"),
    "wrong.ipynb": (notebook(WRONG), 0, ""),
    "echo.ipynb": (notebook("def double(x): raise ValueError(x)"), 0, ""),
    "exits.ipynb": (notebook(RIGHT, "import os; os._exit(3)"), 2, "exit code 3"),
    "two versions.zip": (
        zipped({"a.ipynb": notebook(WRONG), "b.ipynb": notebook(RIGHT)}),
        2,
        "2 notebooks hold answers",
    ),
    "cut short.ipynb": (notebook(RIGHT)[:40], 0, "not valid JSON"),
    "list.ipynb": ("[1, 2]", 0, "not a notebook"),
}
OTHERS = {"=1+1.ipynb": "", " @SUM(1).ipynb": "", "007/essay.pdf": "", ".DS_Store": ""}


@pytest.fixture(scope="module")
def graded(toy, sandbox, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    submissions = {name: text for name, (text, *_) in CLASS.items()} | OTHERS
    rows = run_class(toy, folder, submissions, sandbox=sandbox)
    for name, text in submissions.items():
        content = text.encode() if isinstance(text, str) else text
        assert (folder / "in" / name).read_bytes() == content
    for row in rows.values():
        row["feedback"] = (folder / "out" / row["feedback"]).read_text("utf-8")
    return rows


@pytest.mark.parametrize("student", CLASS, ids=lambda name: name[:20])
def test_each_student_gets_their_own_marks_and_reason(graded, student):
    _, marks, reason = CLASS[student]
    row = graded[student]
    assert float(row["automatic"]) == float(row["q1 (2)"]) == marks
    assert (row["out of"], row["q2 by hand (5)"]) == ("2", "")
    assert bool(row["problems"]) == bool(reason)
    assert reason in row["problems"] and reason in row["feedback"]


def test_names_stay_text(graded):
    assert graded.keys() - CLASS.keys() == {"'=1+1.ipynb", "' @SUM(1).ipynb", "007/"}
    assert "no notebook" in graded["007/"]["problems"]


def test_feedback_gives_visible_hints_and_nothing_of_hidden_tests(graded):
    assert "Twice one ε?" in graded["wrong.ipynb"]["feedback"]
    assert "ValueError: 1" in graded["echo.ipynb"]["feedback"]
    assert "in double: def double(x): raise" in graded["echo.ipynb"]["feedback"]
    assert not any("4171" in row["feedback"] for row in graded.values())


def test_an_export_is_graded_as_it_came(toy, sandbox, tmp_path):
    export = {
        "doejane_101_9001_toy.zip": zipped({"toy/toy.ipynb": notebook(RIGHT)}),
        "doejane_101_9002_notes.pdf": "",
        "__MACOSX/._toy.ipynb": "",
    }
    hand_in(tmp_path, {"submissions.zip": zipped(export)})
    paths = tmp_path / "submissions.zip", tmp_path / "out"
    (row,) = read(grade(toy, *paths, timeout=900, jobs=1, sandbox=sandbox)).values()
    assert (row["automatic"], row["problems"]) == ("2", "")


def test_an_endless_loop_costs_only_what_it_blocks(toy, sandbox, tmp_path):
    deaf = "while True:\n        try: time.sleep(9)\n        except: pass"
    endless = f"import time\ndef double(x):\n    {deaf}"
    submissions = {
        "cell": notebook(f"{SPIN}\n{SPIN}\n{RIGHT}"),
        "function": notebook(endless, CHECK),
        "mended": notebook(endless, CHECK, RIGHT),
    }
    rows = run_class(toy, tmp_path, submissions, timeout=20, sandbox=sandbox)
    stopped = "q1, test 1 of the answer in code cell 1: stopped after 2 s"
    assert [(r["automatic"], r["problems"].split(";")[0]) for r in rows.values()] == [
        ("2", "code cell 1, line 1: stopped after 2 s"),
        ("0", stopped),
        ("2", stopped),
    ]


def test_a_notebook_that_is_too_slow_keeps_the_marks_it_has(toy, sandbox, tmp_path):
    slow = notebook(RIGHT, CHECK, "import time", *["time.sleep(0.2)"] * 200)
    row = run_class(toy, tmp_path, {"a": slow}, timeout=6, sandbox=sandbox)["a"]
    assert row["automatic"] == "2" and "ran past 6 s" in row["problems"]


def test_a_memory_hog_is_stopped(toy, sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "MAX_MEMORY", 4 * 10**8)
    hog = notebook("import time\n[b'x' * 4 * 10**8, time.sleep(300)]", RIGHT)
    row = run_class(toy, tmp_path, {"hog": hog}, sandbox=sandbox)["hog"]
    assert row["automatic"] == "2" and "over 0.4 GB" in row["problems"]


def test_code_runs_in_a_scratch_folder_and_leaves_nothing(toy, tmp_path):
    ids, where = tmp_path / "ids", tmp_path / "where"
    look = f"import discreg\nopen({str(where)!r}, 'w').write(discreg.__file__)"
    work = notebook(leave_children(ids), look, RIGHT)
    rows = run_class(toy, tmp_path, {"a": work}, sandbox=False)
    assert (rows["a"]["automatic"], rows["a"]["problems"]) == ("2", "")
    assert eventually(lambda: all(map(has_ended, ids.read_text().split())))
    assert where.read_text().endswith("files/discreg/__init__.py")
    assert not os.path.exists(where.read_text())


def test_two_submissions_run_at_once(toy, tmp_path):
    def meet(mine, theirs):
        return notebook(
            RIGHT,
            f"import os, time\nos.mkdir({str(tmp_path / mine)!r})\n"
            f"while not os.path.exists({str(tmp_path / theirs)!r}): time.sleep(0.01)",
        )

    rows = run_class(
        toy, tmp_path, {"a": meet("a", "b"), "b": meet("b", "a")}, sandbox=False
    )
    assert [row["problems"] for row in rows.values()] == ["", ""]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"output": "old"}, "not empty"),
        ({"output": "in/grades"}, "among the submissions"),
        ({"submissions": "missing"}, "not a folder or zip with submissions"),
        ({"autograder": "in/a.ipynb"}, "not an autograder"),
        ({"timeout": float("nan")}, "timeout"),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(toy, tmp_path, change, message):
    hand_in(tmp_path, {"in/a.ipynb": notebook(RIGHT), "old/gradebook.csv": "marks"})
    before = sorted(tmp_path.rglob("*"))
    request = {"autograder": str(toy), "submissions": "in", "output": "new"}
    request |= {"timeout": 9, "jobs": 1, "sandbox": False} | change
    with pytest.raises(ValueError, match=message):
        grade(**{k: tmp_path / v if type(v) is str else v for k, v in request.items()})
    assert sorted(tmp_path.rglob("*")) == before
    assert (tmp_path / "old" / "gradebook.csv").read_text() == "marks"


def test_a_broken_grader_gives_nobody_a_zero(toy, sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_WORK", "raise SystemExit(1)")
    with pytest.raises(OSError, match="could not start"):
        run_class(toy, tmp_path, {"a": notebook(RIGHT)}, sandbox=sandbox)
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "flags"), [(signal.SIGINT, []), (signal.SIGTERM, ["--no-sandbox"])]
)
def test_an_interrupt_leaves_no_process_and_no_file(toy, tmp_path, how, flags):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    hand_in(tmp_path / "in", {"a.ipynb": notebook(leave_children(Path("up")), SPIN)})
    with subprocess.Popen(
        [sys.executable, "-m", "discreg.course", "grade", toy, "in", "out", *flags],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        assert eventually(lambda: any(scratch.glob("*/files/up")))
        family = psutil.Process(grader.pid).children(recursive=True)
        assert [member.name() for member in family].count("sleep") == 2
        grader.send_signal(how)
        assert grader.communicate(timeout=120)[1] == b"Interrupted.\n"
    assert eventually(lambda: all(has_ended(member.pid) for member in family))
    assert [*scratch.iterdir(), *(tmp_path / "out").iterdir()] == []
