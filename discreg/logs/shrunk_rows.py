"""The methods of earlier chapters on a log, which blend rows and rewards apart."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from discreg.blending import optimal_weight
from discreg.estimators.learned_prior import fit_prior
from discreg.estimators.model_based import summary_epsilon
from discreg.logs.hyperprior import (
    OUTLIER,
    centred,
    fit_hyperprior,
    level_precision,
    normalized,
)
from discreg.logs.model import Fit, SparseModel, frequencies
from discreg.logs.observed import Observed
from discreg.logs.steps import Steps
from discreg.validation import Floats, Integers


def learned_prior_fit(steps: Steps, coordinates: Integers | None) -> Fit:
    """Shrink towards the prior that Chapter 14 fits to the counts."""
    prior = fit_prior(steps.counts, coordinates, np.flatnonzero(steps.terminal))
    rows = frequencies(steps.counts), prior.mixing, prior.rows
    return _with_rewards(steps, SparseModel(*rows, prior.epsilon))


def epsilon_star_fit(steps: Steps) -> Fit:
    """Shrink towards the uniform row by the paper's ε* (Chapter 7)."""
    counts = steps.counts
    summary = counts.sum(axis=1), counts.power(2).sum(axis=1), counts.shape[1]
    return _with_rewards(steps, _towards_uniform(steps, summary_epsilon(*summary)))


def mle_fit(steps: Steps) -> Fit:
    """Use the frequencies as they are, and the uniform row where there are none."""
    model = _towards_uniform(steps, 1.0 * (steps.counts.sum(axis=1) == 0))
    rewards = _mean_or_guess(steps, steps.reward)
    return Fit(model, rewards, rewards)


def _towards_uniform(steps: Steps, epsilon: Floats) -> SparseModel:
    states, actions = steps.shape
    # A terminal state's rows stay empty, so nothing follows it.
    mixing = sparse.csr_array(1.0 * ~steps.terminal.repeat(actions)[:, None])
    uniform = sparse.csr_array(np.full((1, states), 1 / states))
    rows = frequencies(steps.counts), mixing, uniform
    return SparseModel(*rows, epsilon.reshape(steps.shape))


def _with_rewards(steps: Steps, model: SparseModel) -> Fit:
    """Pay each pair its steadied reward, and an ending only as often as it ends."""
    final = final_rewards(steps)
    running = _steadied(steps, steps.reward - np.append(final, 0)[steps.successor])
    rewards = running + model.expect(final) * ~steps.terminal[:, None]
    return Fit(model, rewards, rewards)


def _steadied(steps: Steps, paid: Floats) -> Floats:
    """Blend noisy mean rewards with their state's, by the weight of Theorem 16.1."""
    means, no_pattern = _mean_or_guess(steps, paid), np.zeros(steps.shape)
    seen = Observed(replace(steps, reward=paid), 0).outcomes(np.zeros(len(means)))
    mass = fit_hyperprior(steps.tries, seen, no_pattern, no_pattern).mass
    leads = centred(means, normalized(level_precision(seen.rows, mass)))
    reach = OUTLIER * seen.noise / np.sqrt(np.where(steps.tries > 0, seen.rows, np.inf))
    return means - (optimal_weight(mass, seen.rows) * leads).clip(-reach, reach)


def _mean_or_guess(steps: Steps, paid: Floats) -> Floats:
    """Each pair's mean; if it was never tried, that of its action in the whole log."""
    by_action = steps.total(paid).sum(axis=0) / steps.tries.sum(axis=0).clip(1)
    means = np.where(steps.tries > 0, steps.mean(paid), by_action)
    return means * ~steps.terminal[:, None]


def final_rewards(steps: Steps) -> Floats:
    """How much more a pair pays when it enters each terminal state than otherwise.

    That part of the reward must be regularized with the transitions. Otherwise a model
    could pay the prize for finishing more often than it finishes.
    """
    final = np.zeros(len(steps.terminal))
    ended = steps.ended
    if not ended.any():
        return final
    ends, end = np.unique(steps.successor[ended], return_inverse=True)
    weight, others = steps.weight[ended], steps.weight[~ended]
    usual = 0 if ended.all() else np.average(steps.reward[~ended], weights=others)
    extra = np.bincount(end, weight * (steps.reward[ended] - usual))
    final[ends] = extra / np.bincount(end, weight)

    # Correct that guess by least squares within pairs, wherever their outcomes vary.
    rest = steps.reward - np.append(final, 0)[steps.successor]
    surprise = rest - steps.mean(rest).take(steps.pair)
    excess = np.bincount(end, weight * surprise[ended])
    arrivals = steps.counts[:, ends]
    shares = sparse.diags_array(1 / np.maximum(steps.tries, 1).ravel()) @ arrivals
    gram = sparse.diags_array(arrivals.sum(axis=0)) - arrivals.T @ shares
    scale = np.abs(steps.reward).max() or 1
    fit = lsqr(gram, excess / scale, damp=1e-6, atol=1e-14, btol=1e-14)[0]
    final[ends] += scale * fit
    return final
