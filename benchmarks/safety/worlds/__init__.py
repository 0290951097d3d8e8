"""Twenty-four worlds of our own, each with two loggers. Half are set aside.

A world is a function from the name of a logger to a ``Practice``. The loggers are:

- ``random``: every action equally;
- ``expert``: optimal, with 10% of the actions random;
- ``rule``: a decent rule of thumb, which the world states, with 10% random;
- ``wrong``: the expert, but sure of a poor action in a fifth of the states.

The last six of ``DEVELOPMENT`` and the six of ``SET_ASIDE_LATER`` were written as
pairs, with no method run on them: exact rewards, noisy rewards, a long tail, rare
disasters, coded states, and a prize. Then ``default_rng(2027).integers(2, size=6)``
chose the one of each pair to set aside.
"""

import numpy as np

from benchmarks.safety.worlds.development import DEVELOPMENT
from benchmarks.safety.worlds.set_aside import SET_ASIDE, SET_ASIDE_LATER
from discreg.environments.practice import Practice

__all__ = [
    "DEVELOPMENT",
    "ROWS_PER_PAIR",
    "SET_ASIDE",
    "SET_ASIDE_LATER",
    "episodes_for",
]

ROWS_PER_PAIR = (20, 100)
"""The two sizes of log, as rows for each state and action that the world has."""


def episodes_for(practice: Practice, rows_per_pair: int) -> int:
    """How many episodes give a log of that size, on average."""
    mdp = practice.mdp
    chain = np.einsum("sa,sat->st", practice.logger, mdp.transitions) * ~mdp.terminal
    present, length = mdp.start, 0.0
    for _ in range(practice.steps):
        present, length = present @ chain, length + present.sum()
    return round(rows_per_pair * (~mdp.terminal).sum() * mdp.actions / length)
