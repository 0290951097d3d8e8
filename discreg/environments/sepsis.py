"""ICU-Sepsis: an MDP built from intensive-care records (Chapter 15).

The arrays come from the MIT-licensed ``icu-sepsis`` package of Kartik Choudhary, Dhawal
Gupta and Philip S. Thomas. It is a benchmark, and no guide to medical practice.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from discreg.environments.practice import Practice
from discreg.mdp import MDP
from discreg.planning import chain_values, follow
from discreg.validation import Floats, Integers, Seed, as_count

DEATH, SURVIVAL = 713, 714
"""The two outcomes. States below them describe patients; state 715 is never used."""

# The chance of a longer stay is below one in a billion billion.
_LONGEST_STAY = 1000


@dataclass(frozen=True, eq=False)
class Sepsis:
    """The true model, with 716 states and 25 treatments.

    Attributes
    ----------
    mdp : MDP
        A step pays 1 if the patient survives the stay, and otherwise nothing.
    start : (S,)
        The distribution of patients on admission.
    clinicians : (S, A)
        How often the clinicians chose each treatment in each state.
    """

    mdp: MDP
    start: Floats
    clinicians: Floats

    def survival(self, policy: ArrayLike | pd.Series) -> float:
        """The exact chance that a patient survives under ``policy``.

        Give actions ``(S,)``, probabilities ``(S, A)``, or a plan's ``.policy``. The
        clinicians act wherever a plan recommends nothing.
        """
        policy = self.practice.chances(policy)
        chain, rewards = follow(self.mdp.transitions, self.mdp.rewards, policy)
        # Every stay ends, so among the patients' states no discount is needed.
        chances = chain_values(chain[:DEATH, :DEATH], rewards[:DEATH], 1)
        return float(self.start[:DEATH] @ chances)

    def log(self, patients: int, seed: Seed = None) -> pd.DataFrame:
        """Simulate each patient's whole stay under the clinicians' treatment."""
        log = self.practice.log(as_count(patients, "patients"), seed)
        return log.astype({"reward": int}).drop(columns="truncated")

    @cached_property
    def practice(self) -> Practice:
        """The clinicians as a logger, at the discount 0.99. No stay is cut short."""
        return Practice(self.mdp, self.clinicians, 0.99, _LONGEST_STAY, _survives)


def _survives(
    state: Integers, action: Integers, successor: Integers, rng: np.random.Generator
) -> Floats:
    return 1.0 * (successor == SURVIVAL)


@cache
def icu_sepsis() -> Sepsis:
    """Load ICU-Sepsis, once. Its arrays are shared, and so read-only.

    Examples
    --------
    >>> from discreg.environments.sepsis import icu_sepsis
    >>> icu = icu_sepsis()
    >>> round(icu.survival(icu.clinicians), 3)
    0.782
    """
    # Importing the package would load gym and print its notices, so only find it.
    package = find_spec("icu_sepsis")
    if package is None or package.origin is None:
        raise ModuleNotFoundError(
            "icu_sepsis() needs the icu-sepsis package; install it."
        )
    with np.load(Path(package.origin).parent / "envs/assets/dynamics.npz") as arrays:
        transitions, start = arrays["tx_mat"], arrays["d_0"]
        clinicians = arrays["expert_policy"]
    # Nobody is treated once the stay is over, but a policy needs a row everywhere.
    clinicians[DEATH:, 0] = 1
    mdp = MDP(transitions, transitions[..., SURVIVAL].copy(), start, range(DEATH, 716))
    for array in (mdp.transitions, mdp.rewards, start, clinicians):
        array.flags.writeable = False
    return Sepsis(mdp, start, clinicians)
