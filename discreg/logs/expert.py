"""The presumption that a logger's clear habits are best, and its test (Chapter 16).

The cautious blend's normal prior always leaves room for a rare action to beat the
habit. An expert's log leaves almost none, and there every lucky change is a loss. So a
second model competes with it, in which nearly every rival trails the habit.
"""

import numpy as np
from scipy.special import expit, huber, log_ndtr

from discreg.logs.columns import Flags
from discreg.logs.hyperprior import OUTLIER
from discreg.logs.observed import Outcomes
from discreg.logs.steps import Steps
from discreg.validation import Floats

EXPERT_ODDS = 3
"""The odds, before the outcomes are read, that a logger with habits is an expert."""

LAPSES = 0.01
"""The share of rivals that beat even an expert's habit."""

# An expert's gaps are a mix of half-normals with these scales, in units of σ.
_SCALES = np.array([0.03, 0.1, 0.3, 1, 3, 10])[:, None]
# Larger leads tell no more, and would swamp the rest of the log.
_MAX_LEAD = 20
_MIXING_ROUNDS = 10


def held_back(
    steps: Steps, seen: Outcomes, targets: Floats, mass: float
) -> tuple[Flags, float]:
    """The rivals that may not replace a habit, and the chance of an expert logger.

    ``targets`` and ``mass`` are what the blend expects of the outcomes ``seen``.
    """
    tries, rare = steps.tries, steps.passed_over & (seen.noise > 0)
    rival = rare & (tries > 0)
    state, _ = rival.nonzero()
    usual, noise = (state, tries.argmax(axis=1)[state]), seen.noise[state, 0]
    whole_lead, whole_expected = (
        (table[rival] - table[usual]) / noise for table in (seen.means, targets)
    )
    lead, expected = np.clip([whole_lead, whole_expected], -_MAX_LEAD, _MAX_LEAD)
    # A jackpot's variance grows with the lead, so it must be cut down with it.
    rows = seen.rows[rival] * (whole_lead / _MAX_LEAD).clip(1)
    variance = 1 / rows + 1 / seen.rows[usual]

    spread = np.sqrt(variance + 2 / mass)
    ordinary = -huber(OUTLIER, (lead - expected) / spread) - np.log(spread)
    trails, beats = _expert_likelihoods(lead, variance)
    evidence = np.sum(np.logaddexp(trails, beats) - ordinary)
    chance = float(expit(np.log(EXPERT_ODDS) + evidence))
    plainly_better = np.zeros_like(rival)
    plainly_better[rival] = beats > trails
    return rare & ~plainly_better & (chance > 0.5), chance


def _expert_likelihoods(lead: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The log chance of each lead together with a rival that is worse, or better.

    A half-normal gap plus a normal error is skew-normal. The scales' shares are fitted
    by expectation-maximization, starting from one imagined rival spread over them all.
    """
    total = _SCALES**2 + variance
    both = np.log(2) - (lead**2 / total + np.log(total)) / 2
    slant = lead * _SCALES / np.sqrt(total * variance)
    trails = np.exp(both + log_ndtr(-slant)) * (1 - LAPSES)
    beats = np.exp(both + log_ndtr(slant)) * LAPSES
    either, shares = trails + beats, np.full(len(_SCALES), 1 / len(_SCALES))
    for _ in range(_MIXING_ROUNDS):
        claimed = shares * (either @ (1 / (shares @ either)))
        shares = (claimed + 1 / len(_SCALES)) / (len(lead) + 1)
    with np.errstate(divide="ignore"):
        return np.log(shares @ trails), np.log(shares @ beats)
