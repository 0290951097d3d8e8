"""The presumption that habits are expert: when it holds, and what overrules it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from discreg import plan_from_log
from discreg.logs import expert


def doctor(rng, gaps, tries=(60, 3)):
    """One-step decisions, in which action 1 trails action 0 by ``gaps[S]`` of σ."""
    means = np.column_stack([np.zeros(len(gaps)), -gaps])
    pairs = np.arange(means.size).repeat(np.tile(tries, len(gaps)))
    state, action = np.divmod(pairs, 2)
    log = {"state": state, "action": action, "reward": rng.normal(means.take(pairs))}
    return pd.DataFrame(log | {"next_state": -1, "terminated": True})


@pytest.mark.parametrize("seed", range(4))
def test_an_expert_whose_gaps_are_mostly_small_keeps_her_habits(seed):
    rng = np.random.default_rng(seed)
    log = doctor(rng, rng.lognormal(-1, 1.5, 200))
    plan, naive = plan_from_log(log, 0.9), plan_from_log(log, 0.9, gamma_p=0.9)
    assert len(naive.changes) > 20 and len(plan.changes) <= 1
    assert plan.prior["expert"] > 0.9 and "expert" in repr(plan)


def test_the_presumption_falls_when_habits_are_guesses():
    rng = np.random.default_rng(0)
    gaps = rng.normal(size=200)
    plan = plan_from_log(doctor(rng, gaps), 0.9)
    assert plan.prior["expert"] < 0.01 and not plan.pairs["held_back"].any()
    assert (plan.policy.loc[0:][gaps < -1] == 1).mean() > 0.8


def test_a_plain_lead_overrules_an_expert_in_its_own_state_only():
    rng = np.random.default_rng(0)
    gaps = rng.lognormal(-1, 1.5, 200)
    gaps[7] = -4
    plan = plan_from_log(doctor(rng, gaps), 0.9, draws=5)
    assert plan.prior["expert"] > 0.9 and plan.changes.index.tolist() == [7]
    held = plan.pairs[plan.pairs["held_back"]]
    assert len(held) == 199 and not held["eligible"].any() and held["wins"].any()
    assert (plan.states.loc[0:, "alternatives"] == 1).all()


def test_nothing_is_held_back_without_a_clear_habit():
    rng = np.random.default_rng(0)
    plan = plan_from_log(doctor(rng, np.ones(50), tries=(12, 8)), 0.9)
    assert not plan.pairs["held_back"].any() and "expert" not in repr(plan)


@pytest.mark.parametrize("scale", [0.1, 3])
def test_the_likelihoods_are_those_of_a_half_normal_gap_plus_noise(monkeypatch, scale):
    monkeypatch.setattr(expert, "_SCALES", np.array([[scale]]))
    lead, variance = np.array([-2, 0, 0.7]), np.array([0.3, 1, 0.05])
    trails, beats = np.exp(expert._expert_likelihoods(lead, variance))
    gaps = stats.halfnorm(scale=scale).ppf((np.arange(20_000) + 0.5) / 20_000)[:, None]
    for found, sign, share in (trails, -1, 0.99), (beats, 1, 0.01):
        density = stats.norm(sign * gaps, np.sqrt(variance)).pdf(lead).mean(axis=0)
        # The package drops the factor that every normal density shares.
        np.testing.assert_allclose(found, share * density * np.sqrt(2 * np.pi), 0.01)


@pytest.mark.parametrize("lead", [1e2, 1e4, 1e8])
def test_a_huge_lead_overrules_an_expert_though_rewards_are_skewed(lead):
    rng = np.random.default_rng(0)
    log = doctor(rng, rng.lognormal(-1, 1.5, 200))
    log["reward"] += rng.exponential(size=len(log))
    log.loc[(log["state"] == 7) & (log["action"] == 1), "reward"] += lead
    plan = plan_from_log(log, 0.9)
    assert plan.prior["expert"] > 0.5 and plan.policy[7] == 1
