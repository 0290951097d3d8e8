"""Run one test of a question, and say where in the student's code it failed."""

import ast
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import signature
from traceback import walk_tb
from types import FrameType
from typing import Any

from discreg.notebook.checks import own_line

_MESSAGE_LENGTH = 600


@dataclass(frozen=True)
class Case:
    """A test, whose parameters name the functions that it takes from the notebook."""

    test: Callable[..., None]
    hidden: bool

    @property
    def needs(self) -> list[str]:
        """The names that the notebook must define."""
        return list(signature(self.test).parameters)

    def run(self, namespace: Mapping[str, Any]) -> None:
        """Raise what the test raises, noting the line that gave a rejected result."""
        answers = {name: namespace.get(name) for name in self.needs}
        codes = [getattr(each, "__code__", None) for each in answers.values()]
        returned = ""

        def watch(frame: FrameType, event: str, argument: Any) -> None:
            nonlocal returned
            if event == "return" and frame.f_code in codes:
                returned = own_line([(frame, frame.f_lineno)])

        profiler = sys.getprofile()
        sys.setprofile(profiler if self.hidden else watch)
        try:
            self.test(**answers)
        except Exception as error:
            if returned and not own_line(walk_tb(error.__traceback__)):
                error.add_note(f"The result came from {returned}")
            raise
        finally:
            sys.setprofile(profiler)


def read_cases(source: str) -> list[Case]:
    """The tests in one of Otter's test files, read without Otter."""
    cases = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            hidden = "hidden=True" in ast.unparse(node.decorator_list.pop())
            scope: dict[str, Any] = {"__name__": "tests"}
            exec(compile(ast.Module([node], []), "<test>", "exec"), scope)
            cases.append(Case(scope[node.name], hidden))
    return cases


def describe(error: BaseException) -> str:
    """An error's message, and the last line of the notebook that it passed through."""
    text = f"{type(error).__name__}: {error}".removeprefix("AssertionError: ")
    line = own_line(walk_tb(error.__traceback__))
    notes = [f"At {line}"] if line else getattr(error, "__notes__", [])
    return "\n".join(each[:_MESSAGE_LENGTH] for each in [text, *notes] if each)
