"""Run one notebook's code against a set's tests, in the present process.

The work comes in steps: a statement of the notebook, or a test. Each is announced
first, so that whoever watches can end a step that hangs, and start again without it.
"""

import __future__

import ast
import linecache
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from discreg.course.cases import describe, read_cases
from discreg.course.fstrings import without_fstrings

MAX_PROBLEMS = 60

# The first cell of every released set makes a grader, for which ours stands in.
_SET_UP = re.compile(
    r"import otter$|from discreg\.course\.student import Checks$"
    r"|grader = (otter\.Notebook|Checks)\("
)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# These suggest that the grader lacks something which the student had.
_NOT_THE_ANSWER = (ImportError, MemoryError, NameError, OSError)


@dataclass(frozen=True)
class Outcome:
    """The result of one test. That of a hidden test has no message."""

    hidden: bool
    passed: bool
    message: str


@dataclass(frozen=True)
class Report:
    """Each question's outcomes, and what went wrong on the way to them."""

    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


@dataclass
class Marker:
    """Marks one notebook, whose variables are in ``namespace``.

    ``stopped`` maps the steps to leave out to the reason why, and ``to_python``
    translates a cell's magics.
    """

    tests: Mapping[str, str]
    namespace: dict[str, Any]
    stopped: Mapping[str, str] = field(default_factory=dict)
    announce: Callable[[str, Report], None] = lambda step, report: None
    to_python: Callable[[str], str] = str

    def __post_init__(self) -> None:
        self._report = Report()
        self._cases = {name: read_cases(code) for name, code in self.tests.items()}
        self._needs = {
            question: sorted({name for case in cases for name in case.needs})
            for question, cases in self._cases.items()
        }
        self._functions: dict[str, Any] = {}
        self._defined_in: dict[str, int] = {}
        self._checked: dict[str, Any] = {}

    def mark(self, cells: Iterable[str]) -> Report:
        """Run the cells in order, and mark each question where the notebook checks it.

        A question is marked again at the end if it failed, or if its function has
        been defined again since.
        """
        due: list[str] = []
        self.namespace["grader"] = SimpleNamespace(
            check=lambda question, *_, **__: due.append(question)
        )
        for number, cell in enumerate(cells, 1):
            self._run_cell(number, cell)
            self._note_definitions(number)
            for question in filter(due.__contains__, self.tests):
                self._report.outcomes[question] = self.mark_question(question)
                self._checked[question] = self._answers(question)
            due.clear()
        for question in self.tests:
            self._settle(question)
        return self._report

    def mark_question(self, question: str) -> list[Outcome]:
        """Run one question's tests. One that had to be stopped fails those after it."""
        outcomes, stop = [], None
        cell = max(
            (self._defined_in.get(n, 0) for n in self._needs[question]), default=0
        )
        for number, case in enumerate(self._cases[question], 1):
            step = f"{question}, test {number} of the answer in code cell {cell}"
            stop = stop or self._begin(step)
            message = stop
            try:
                if not stop:
                    case.run(self.namespace)
            except BaseException as error:
                message = describe(error) or "failed"
                if isinstance(error, _NOT_THE_ANSWER) or "may not use" in message:
                    self._note(f"{question}: {message}")
            shown = "" if case.hidden else message or ""
            outcomes.append(Outcome(case.hidden, not message, shown))
        return outcomes

    def _run_cell(self, number: int, cell: str) -> None:
        """An error ends only its statement, so that it takes no import with it."""
        name = f"code cell {number}"
        if self._begin(name):
            return
        try:
            source = self.to_python(cell)
            statements = _parse(source, name)
        except Exception as error:
            self._note(f"{name} did not run: {describe(error)}")
            return
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        stop, has_failed = None, False
        for statement in statements:
            # What follows a stopped statement would often hang in the same way.
            if stop and not isinstance(statement, _DEFINITIONS):
                continue
            if reason := self._begin(f"{name}, line {statement.lineno}"):
                stop = reason
                continue
            try:
                self._execute(statement, name)
            except BaseException as error:
                # A missing name mostly follows from the first error, and a long list
                # would crowd out what happened to the questions.
                is_echo = has_failed and isinstance(error, NameError)
                if not is_echo and len(self._report.problems) < MAX_PROBLEMS // 3:
                    self._note(f"{name}: {describe(error)}")
                has_failed = True

    def _execute(self, statement: ast.stmt, cell: str) -> None:
        if not _SET_UP.match(ast.unparse(statement)):
            # Lazy annotations let a function be defined before NumPy is imported.
            flags = __future__.annotations.compiler_flag
            code = compile(ast.Module([statement], []), cell, "exec", flags)
            exec(code, self.namespace)

    def _note_definitions(self, cell: int) -> None:
        for question, names in self._needs.items():
            for name in names:
                function = self.namespace.get(name)
                if callable(function) and function is not self._functions.get(name):
                    if name in self._defined_in:
                        self._note(
                            f"{question}: {name} is defined again in code cell {cell}; "
                            "the last definition counts"
                        )
                    self._functions[name], self._defined_in[name] = function, cell

    def _answers(self, question: str) -> list[Any]:
        return [self._functions.get(name) for name in self._needs[question]]

    def _settle(self, question: str) -> None:
        # A name that was reused for a result still means the function that it held.
        self.namespace.update(self._functions)
        outcomes = self._report.outcomes
        if self._checked.get(question) != self._answers(question):
            outcomes[question] = self.mark_question(question)
        elif _passes(outcomes[question]) < len(outcomes[question]):
            again = self.mark_question(question)
            if _passes(again) > _passes(outcomes[question]):
                outcomes[question] = again
                self._note(f"{question} needs code below its check; marked at the end")
        for name in self._needs[question]:
            if name not in self._functions:
                self._note(f"{question}: the notebook defines no function {name}")

    def _begin(self, step: str) -> str | None:
        """Announce a step, or else give the reason for leaving it out."""
        if reason := self.stopped.get(step):
            self._note(f"{step}: {reason}")
        else:
            self.announce(step, self._report)
        return reason

    def _note(self, problem: str) -> None:
        problems = self._report.problems
        line = " ".join(re.sub(r"[.:]? *\n+", ". ", problem.strip()).split())
        if line not in problems and len(problems) < MAX_PROBLEMS:
            problems.append(line)


def _passes(outcomes: list[Outcome]) -> int:
    return sum(outcome.passed for outcome in outcomes)


def _parse(source: str, name: str) -> list[ast.stmt]:
    try:
        return ast.parse(source, name).body
    except SyntaxError:
        return ast.parse(without_fstrings(source), name).body
