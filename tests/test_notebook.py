"""Checks, guards and solutions, as a cell uses them."""

import numpy as np
import pytest

from discreg.notebook import agree, answer, checking, guards, solution
from discreg.notebook.guards import NOTICE
from discreg.notebook.numbers import numbers_in


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("from 18.0 to 7.3.", ["18.0", "7.3"]),
        ("−0.5, -2, 3-4 and 5,000, 12%", ["−0.5", "-2", "3", "4", "5,000", "12%"]),
        ("Eq. 3.1, Chapters 8, 10 and 12, Figure 5b, Appendix D.3", []),
        ("In Chapter 9, 15 of them", ["15"]),
        ("Ng et al. (1999), their equation (12.2), `seed=12`, TD3", []),
        (r"$0.8 \times 15$ and $b^2 \approx 0.127$", ["0.127"]),
        ("$$\n1 + 0.8 x = 12.\n$$", ["12"]),
    ],
)
def test_which_numbers_a_text_states(text, numbers):
    assert [number.text for number in numbers_in(text)] == numbers


@pytest.mark.parametrize(
    ("phrase", "right", "wrong"),
    [
        ("7.3", 7.34, 7.36),
        ("7.30", 7.304, 7.31),
        ("about 17", 16.6, 16.4),
        ("32%", 0.324, 32),
        ("−1,200", -1200, 1200),
        ("3 and 4", np.array([[3, 4]]), [4, 3]),
        ("0.0", 0, np.nan),
        ("it wins", np.array([True, True]), np.array([True, False])),
    ],
)
def test_a_guard_compares_at_the_precision_written(phrase, right, wrong):
    with guards() as says:
        says(phrase, right)
    with pytest.raises(AssertionError, match=phrase), guards() as says:
        says(phrase, wrong)


@pytest.mark.parametrize("arguments", [("1 and 2", 1), ("1.5", True), ("it wins",)])
def test_a_guard_must_check_all_that_it_quotes(arguments):
    with pytest.raises(ValueError, match="one value for each"), guards() as says:
        says(*arguments)


def test_a_reader_gets_one_line_even_if_the_guard_cannot_be_computed(
    monkeypatch, capsys
):
    monkeypatch.setenv("DISCREG_MODE", "live")
    with guards() as says:
        says("7.3", 7.3)
    assert capsys.readouterr().out == ""
    with guards() as says:
        says("7.3", 8)
        says("it wins", False)
        says("2.5", [][0])
    assert capsys.readouterr().out == NOTICE + "\n"


@pytest.mark.parametrize("block", [solution, guards, checking])
def test_a_block_leaves_the_readers_names_alone(block):
    names = {"block": block, "mine": 1}
    exec("with block():\n    mine = new = 2", names)
    assert names["mine"] == 1
    assert "new" not in names


def test_a_check_reports_an_error_at_the_readers_own_line(capsys):
    names = {"__name__": "__main__"}
    exec(
        "import numpy as np\ndef mine(x):\n    return np.linalg.inv(x)",
        names,
    )
    with checking():
        agree(answer(names["mine"], [[0]]), 1)
    verdict = capsys.readouterr().out
    assert verdict.startswith(
        "Not yet. LinAlgError: Singular matrix\nAt line 3 of your cell, in mine"
    )
