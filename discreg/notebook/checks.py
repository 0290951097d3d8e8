"""Call a student's function and judge it, in a chapter or a problem set."""

import copy
import linecache
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from discreg.notebook.bans import forbidding
from discreg.notebook.scratch import scratch_block


@scratch_block
def checking() -> Iterator[None]:
    """Run an exercise's check, and print its verdict without stopping the notebook.

    Examples
    --------
    >>> from discreg.notebook import agree, answer, checking
    >>> with checking():
    ...     agree(answer(abs, -2), 2)
    Correct.
    >>> with checking():
    ...     agree(answer(lambda x: ..., -2), 2)
    Not yet. Your function returns nothing.
    """
    try:
        yield
    except Exception as error:
        print("Not yet.", _explain(error))
    else:
        print("Correct.")


def _explain(error: Exception) -> str:
    if isinstance(error, AssertionError) and str(error):
        return str(error)
    # The check's own cell is not the student's work, but the functions it calls are.
    steps = traceback.walk_tb(error.__traceback__)
    line = own_line(step for step in steps if step[0].f_code.co_name != "<module>")
    return f"{type(error).__name__}: {error}" + (f"\nAt {line}" if line else "")


def own_line(steps: Iterable[tuple[FrameType, int]]) -> str:
    """The last of some frames and line numbers that is in the notebook, in words."""
    for frame, number in reversed(list(steps)):
        if frame.f_globals.get("__name__") == "__main__":
            code = frame.f_code
            within = "" if code.co_name.startswith("<") else f", in {code.co_name}"
            text = linecache.getline(code.co_filename, number).strip()
            return f"line {number} of your cell{within}: {text}"
    return ""


def answer(
    function: Callable[..., Any], *arguments: Any, forbid: Sequence[str] = ()
) -> Any:
    """Call a student's function on copies of ``arguments``, and return its result.

    It fails if the function is still blank, or if it runs one of the ``discreg``
    functions named in ``forbid``, under any alias and from any module.

    Examples
    --------
    >>> from discreg.notebook import answer
    >>> from discreg import mle as mine
    >>> answer(mine, [[[1]]], forbid=["mle"])
    Traceback (most recent call last):
    AssertionError: Write this one yourself: it may not use discreg's mle.
    """
    assert callable(function), "Run the cell that defines your function; keep its name."
    inputs = copy.deepcopy(arguments)
    with forbidding(forbid):
        result = function(*inputs)
    assert result is not None and result is not ..., "Your function returns nothing."
    return result


def agree(
    result: Any,
    expected: ArrayLike,
    hint: str = "",
    mistakes: Mapping[str, ArrayLike] | None = None,
    tolerance: float = 1e-6,
) -> None:
    """Fail unless ``result`` is ``expected``, apart from its type and axes of length 1.

    ``mistakes`` maps a diagnosis to the result that it would explain. The failure
    gives the first that fits, and otherwise ``hint``.

    Examples
    --------
    >>> from discreg.notebook import agree
    >>> agree([2, 4], [1, 2], mistakes={"You counted twice.": [2, 4]})
    Traceback (most recent call last):
    AssertionError: You counted twice. Expected [1. 2.], but got [2. 4.].
    """
    got, wanted = _as_array(result), _as_array(expected)

    def matches(other: np.ndarray) -> bool:
        return got.shape == other.shape and np.allclose(got, other, 0, tolerance)

    if matches(wanted):
        return
    fitting = [why for why, how in (mistakes or {}).items() if matches(_as_array(how))]
    if fitting:
        hint = fitting[0]
    elif got.shape != wanted.shape:
        hint = f"The shape should be {np.shape(expected)}, not {np.shape(result)}."
    # A matrix is legible only if its first row starts a line.
    gap = "\n" if max(got.ndim, wanted.ndim) > 1 else " "
    shown = f"Expected{gap}{wanted.round(4)},{gap}but got{gap}{got.round(4)}."
    raise AssertionError(f"{hint} {shown}".lstrip())


def _as_array(value: Any) -> np.ndarray:
    return np.asarray(value, dtype=float).squeeze()
