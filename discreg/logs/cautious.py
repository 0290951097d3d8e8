"""The default model of a log: a weight, a target and a margin of caution (Chapter 16).

A pair's outcomes are normal about its true value, with its state's noise σ. That value
is normal about the pair's target, with the variance σ² / mass. The target is its
state's average, leaning towards what the learned prior expects of the pair, plus a
bonus for being the logger's habit. The mass, lean and bonus are fitted to the log.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from discreg.blending import blend, optimal_weight
from discreg.estimators.learned_prior import LearnedPrior, fit_prior
from discreg.logs.expert import held_back
from discreg.logs.hyperprior import (
    OUTLIER,
    centred,
    fit_hyperprior,
    level_precision,
    normalized,
)
from discreg.logs.model import Fit, SparseModel, over_actions
from discreg.logs.observed import Observed, Outcomes
from discreg.planning import backup
from discreg.validation import Floats, Integers

CAUTION = 0.75
"""How many standard deviations of doubt are taken from a reward."""

UNSEEN_DISASTERS = 0.5
"""How many disasters each pair is suspected of hiding."""


def cautious_fit(
    observed: Observed, coordinates: Integers | None, allowed: np.ndarray
) -> Fit:
    """Blend at the values of current practice, plan, and blend at the plan's values."""
    steps = observed.steps
    learned = fit_prior(steps.counts, coordinates, np.flatnonzero(steps.terminal))
    # The logger is judged before planning, while no value has been chosen for its luck.
    usual = observed.outcomes(observed.practice_values)
    first, targets = _blended(observed, learned, usual)
    held, expert = held_back(steps, usual, targets, first.prior["mass"])

    values = first.solve(observed.gamma, allowed & ~held).max(axis=1)
    fit, _ = _blended(observed, learned, observed.outcomes(values))
    return replace(fit, held_back=held, prior=fit.prior | {"expert": expert})


def _blended(
    observed: Observed, learned: LearnedPrior, seen: Outcomes
) -> tuple[Fit, Floats]:
    """The model that these outcomes justify, and the value of each pair's target."""
    tries, gamma, values = observed.steps.tries, observed.gamma, seen.values
    pattern = gamma * learned.expect(values)
    excess = observed.rewards + pattern - seen.means
    prior = fit_hyperprior(tries, seen, pattern, excess)
    precision = level_precision(seen.rows, prior.mass)
    shares = normalized(precision)

    # The target: a reward and a row for each pair.
    habit = centred(np.log(tries.clip(1)), shares)
    average_reward = (shares * observed.rewards).sum(axis=1, keepdims=True)
    reward = average_reward + prior.habit * seen.noise * habit
    average_rows = over_actions(shares) @ observed.rows
    has_row = average_rows.sum(axis=1) > 0
    lean = np.outer(has_row, np.full(tries.shape[1], prior.pattern))
    parts = over_actions(1 - lean).T, sparse.diags_array(lean.ravel()) @ learned.mixing
    mixing = sparse.hstack(parts, format="csr")
    rows = sparse.vstack([average_rows, learned.rows], format="csr")
    targets = backup(reward, gamma, (mixing @ (rows @ values)).reshape(tries.shape))

    # The weight. No mean moves far, so a plain exception is believed.
    counted = np.where(tries > 0, seen.rows, 1)
    distance = np.abs(targets - seen.means)
    epsilon = optimal_weight(prior.mass, seen.rows)
    reach = OUTLIER * seen.noise / np.sqrt(counted)
    too_far = (tries > 0) & (epsilon * distance >= reach)
    np.divide(reach, distance.clip(1e-300), out=epsilon, where=too_far)
    epsilon *= tries.any(axis=1, keepdims=True)

    # The caution: only doubt beyond the log's average counts, or it would pay to end an
    # episode just to escape the charge for each step.
    own = np.where(tries > 0, (1 - epsilon) / counted, 1 / prior.mass)
    doubt = np.sqrt(own + epsilon**2 / precision.sum(axis=1, keepdims=True).clip(1e-9))
    disaster = seen.disaster / seen.noise.clip(1e-300)
    risk = CAUTION * doubt + UNSEEN_DISASTERS * disaster / (tries + 1)
    caution = seen.noise * (risk - np.average(risk, weights=tries)).clip(0)
    caution *= tries.any(axis=1, keepdims=True)

    model = SparseModel(observed.rows, mixing, rows, epsilon)
    rewards = blend(observed.rewards, reward, epsilon) - caution
    estimates = observed.steps.mean_rewards
    return Fit(model, rewards, estimates, caution, prior._asdict(), values), targets
