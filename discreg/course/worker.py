"""The process that marks one notebook. It reads a job, and reports in lines of JSON.

It runs untrusted code, so the grader believes nothing of it but which tests passed.
"""

import json
import os
import resource
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from discreg.course.marking import Marker, Report

_MAX_FILE_BYTES = 10**8


class _Shell(InteractiveShell):
    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Accept ``%matplotlib`` with any backend, and go on drawing to nowhere."""
        return None, "agg"

    def ask_exit(self) -> None:
        """Ignore ``exit()``, since the answers below it still have to be marked."""


def work() -> None:
    """Do the job in the present folder. The step ``None`` says that it is done.

    It then waits to be ended, so that the grader can still find its children.
    """
    job = json.loads(Path("job.json").read_bytes())
    os.remove("job.json")
    watchdog = threading.Thread(target=_end_with, args=[os.dup(0)], daemon=True)
    watchdog.start()
    grader = os.fdopen(os.dup(1), "w")

    def announce(step: str | None, report: Report) -> None:
        print(json.dumps({"step": step, **asdict(report)}), file=grader, flush=True)

    _move_in()
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    marker = Marker(
        job["tests"], shell.user_ns, job["stopped"], announce, shell.transform_cell
    )
    _silence()
    announce(None, marker.mark(job["cells"]))
    watchdog.join()


def _end_with(lifeline: int) -> None:
    """Stop if the grader goes away, even if it had no chance to clean up."""
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def _move_in() -> None:
    """Work among the set's files, with the ``discreg`` that the students had."""
    os.chdir("files")
    sys.path[0] = os.getcwd()
    for name in [name for name in sys.modules if name.split(".")[0] == "discreg"]:
        del sys.modules[name]
    resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_BYTES, _MAX_FILE_BYTES))


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
