"""The default method: logs that mislead other methods, and the model's own algebra."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import discreg
from discreg import plan_from_log
from discreg.environments.practice import Practice, with_slips
from discreg.environments.structured import slippery_cliff

COLUMNS = ["state", "action", "reward", "next_state", "terminated"]


def table(rows):
    return pd.DataFrame(rows, columns=COLUMNS[: len(rows[0])])


def contexts(rng, means, tries):
    """Decisions that end at once, with ``tries[S, A]`` noisy rewards for each pair."""
    pairs = np.arange(means.size).repeat(np.broadcast_to(tries, means.shape).ravel())
    state, action = np.divmod(pairs, means.shape[1])
    log = {"state": state, "action": action, "reward": rng.normal(means.take(pairs))}
    return pd.DataFrame(log | {"next_state": -1, "terminated": True})


@pytest.mark.parametrize("gamma", [0.9, 0.99, 0.9999])
def test_one_row_into_a_wall_is_believed_though_the_codes_suggest_a_way(gamma):
    path, actions = [36, *range(24, 36), 47], [0, *[1] * 11, 2]
    run = [
        (s, a, -1, to, to == 47)
        for s, a, to in zip(path, actions, path[1:], strict=False)
    ]
    plan = plan_from_log(table([*run * 10, (36, 2, -1, 36, False)]), gamma)
    assert plan.policy[path[:-1]].tolist() == actions
    assert plan.values[36] == pytest.approx(-(1 - gamma**13) / (1 - gamma))


@pytest.mark.parametrize("tries", [(20, 20), (200, 3), (3, 200)])
def test_a_huge_loss_elsewhere_leaves_exact_rewards_exact(tries):
    rows = [("home", "a", 1, "home")] * tries[0] + [("home", "b", 2, "home")] * tries[1]
    rows += [("away", "a", 0, "away")] * 19 + [("away", "a", -10_000, "away")]
    plan = plan_from_log(table(rows), 0.9)
    assert plan.pairs.loc["home", "reward"].to_dict() == {"a": 1, "b": 2}
    assert (plan.policy["home"], plan.values["home"]) == ("b", pytest.approx(20))


def test_rewards_that_are_exact_given_the_next_state_stay_exact():
    rows = [("home", "a", 1, "x"), ("home", "a", 3, "y"), ("x", "a", 0, "home")]
    rows += [("home", "b", 2, "x"), ("home", "b", 4, "y"), ("y", "a", 0, "home")]
    rows = rows * 10 + [("away", "a", 0, "away")] * 19 + [("away", "a", -1e4, "away")]
    plan = plan_from_log(table(rows), 0.9)
    assert plan.pairs.loc["home", "reward"].to_dict() == {"a": 2, "b": 3}
    assert plan.policy["home"] == "b"


@pytest.mark.parametrize("noise", [0, 1])
def test_a_prize_for_ending_in_one_state_is_not_paid_in_another(noise):
    rows = [("lo", "sell", 10, None, True), ("hi", "sell", 1000, None, True)]
    log = table(
        [*rows, ("lo", "hold", 0, "lo", False), ("hi", "hold", 0, "lo", False)] * 10
    )
    log["reward"] += np.random.default_rng(0).normal(0, noise / 10, len(log))
    plan = plan_from_log(log, 0.9)
    assert plan.policy["lo"] == "sell"
    assert plan.values["lo"] == pytest.approx(10, abs=1e-9 + 0.2 * noise)


@pytest.mark.parametrize("method", ["cautious", "learned prior", "epsilon star"])
@pytest.mark.parametrize("typo", ["run.", "rnu"])
def test_a_label_that_occurs_once_is_never_advised(method, typo):
    rows = [("worn", "run", 1, "worn"), ("worn", "run", 0, "worn")] * 30
    log = table([*rows, ("worn", typo, 50, "worn")])
    assert plan_from_log(log, 0.9, method=method).policy["worn"] == "run"
    assert plan_from_log(log, 0.9, method=method, min_count=0).policy["worn"] == typo


def test_a_randomized_log_is_reported_as_it_is_and_planned_no_worse_than_by_the_mle():
    rng, effects = np.random.default_rng(0), np.array([0.7, 0.35, 0.1, -0.2, -0.4])
    gained = np.zeros(2)
    for _ in range(20):
        log = contexts(rng, np.outer(effects, [0, 1]), 150)
        means = log.groupby(["state", "action"])["reward"].mean()
        for index, options in enumerate([{}, {"gamma_p": 0.9}]):
            plan = plan_from_log(log, 0.9, **options)
            np.testing.assert_allclose(plan.pairs["reward"], means)
            gained[index] += effects @ plan.policy.loc[0:].to_numpy(float)
    assert gained[0] >= 0.99 * gained[1]


@pytest.mark.parametrize(("mass", "habit"), [(1, 0), (10, 0), (3, 0.5)])
def test_the_fit_recovers_the_prior_that_made_the_log(mass, habit):
    rng = np.random.default_rng(mass)
    tries = rng.integers(1, 30, (400, 4))
    means = rng.normal(habit * np.log(tries), mass**-0.5) + rng.normal(0, 5, (400, 1))
    prior = plan_from_log(contexts(rng, means, tries), 0.9).prior
    assert prior["mass"] == pytest.approx(mass, rel=0.1)
    assert prior["habit"] == pytest.approx(habit, abs=0.06)


def test_a_plain_exception_is_believed_among_many_states_without_one():
    means, tries = np.zeros((300, 2)), np.tile([40, 2], (300, 1))
    means[0, 1] = 12
    plan = plan_from_log(contexts(np.random.default_rng(0), means, tries), 0.9)
    assert 0 in plan.changes.index
    assert plan.pairs.loc[(0, 1), "q"] > 8
    assert plan.pairs["epsilon"].unstack()[1].loc[1:].median() > 0.7


def test_a_clean_record_of_ten_rows_does_not_beat_a_known_small_risk():
    usual = [("s", "usual", 1, None, True)] * 495 + [
        ("s", "usual", -100, None, True)
    ] * 5
    rare = ("s", "rare", 1, None, True)
    assert plan_from_log(table(usual + [rare] * 10), 0.9).policy["s"] == "usual"
    assert plan_from_log(table(usual + [rare] * 500), 0.9).policy["s"] == "rare"


def test_an_expert_on_the_slippery_cliff_is_improved_on():
    cliff = slippery_cliff()
    mdp = discreg.MDP(cliff.transitions, cliff.rewards, start=36, terminal=[47])
    best = discreg.solve(mdp.transitions, mdp.rewards, 0.99).policy
    expert = Practice(mdp, with_slips(mdp, best, 0.1), 0.99, steps=300)
    gains = [
        expert.gain(plan_from_log(expert.log(100, seed), 0.99).policy)
        for seed in range(5)
    ]
    assert min(gains) > 0.5


@pytest.mark.parametrize("seed", range(6))
def test_the_units_of_reward_and_the_order_of_rows_change_nothing(seed):
    mdp = discreg.random_chain(seed=seed)
    log = Practice(mdp, with_slips(mdp, [0] * 10, 0.4), 0.9, 10).log(15, seed)
    rng = np.random.default_rng(seed)
    log["reward"] += rng.normal(size=len(log))
    plan, scale = plan_from_log(log, 0.9), 10.0 ** rng.integers(-9, 10)
    other = log.assign(reward=scale * (log["reward"] + 7)).sample(
        frac=1, random_state=0
    )
    again = plan_from_log(other.drop(columns=["episode", "truncated"]), 0.9)
    assert again.policy.equals(plan.policy)
    np.testing.assert_allclose(again.values / scale - 70, plan.values, atol=1e-6)


def test_large_logs_get_the_same_plan_from_the_sparse_solver(monkeypatch):
    mdp = discreg.random_chain(states=30, seed=0)
    log = Practice(mdp, with_slips(mdp, [0] * 30, 0.5), 0.99, 5).log(20, seed=0)
    dense = plan_from_log(log, 0.99)
    expected = dense.verdict()
    for module in ("model", "observed"):
        monkeypatch.setattr(f"discreg.logs.{module}.SMALL", 0)
    sparse = plan_from_log(log, 0.99)
    pd.testing.assert_frame_equal(sparse.pairs, dense.pairs, rtol=1e-7)
    assert vars(sparse.verdict()) == pytest.approx(vars(expected))


def test_compare_runs_the_same_method_on_each_data_set():
    swims = partial(discreg.sample_episodes, trajectories=8, steps=15)
    data = discreg.Experiment(discreg.river_swim(), swims, reward_noise=0.1)(4, seed=0)
    for number, policy in enumerate(discreg.methods.cautious(data)):
        steps = vars(data.episodes[data.episodes.dataset == number])
        plan = plan_from_log(pd.DataFrame(steps), 0.99, coordinates=False)
        assert plan.policy.tolist() == policy.tolist()


def test_one_nearly_exact_state_does_not_set_the_bonus_for_all():
    rng = np.random.default_rng(0)
    log = contexts(rng, rng.normal(0, 0.5, (100, 2)), np.array([30, 5]))
    steady = log["state"] == 0
    log.loc[steady, "reward"] = 1e-6 * log["reward"] - log["action"]
    # The habit here is no guide, and its estimate has a standard error near 0.04.
    assert plan_from_log(log, 0.9).prior["habit"] < 0.15


@pytest.mark.parametrize("level", [1000, -1000])
def test_no_future_is_imagined_for_decisions_that_always_end(level):
    rng, means, tries = np.random.default_rng(0), np.zeros((5, 2)), np.array([40, 3])
    log = contexts(rng, means + level, tries)
    patient, myopic = (plan_from_log(log, gamma).pairs["q"] for gamma in (0.99, 0))
    # A lone record has the standard error 1, and the thin actions 0.58.
    np.testing.assert_allclose(patient, myopic, atol=0.3)


def test_a_lucky_jackpot_does_not_pass_for_an_exception():
    rng = np.random.default_rng(0)
    log = contexts(rng, np.zeros((200, 2)), np.array([30, 6]))
    pays = rng.random(len(log)) < np.where(log["action"] == 0, 0.1, 0.05)
    log["reward"] = pays * rng.lognormal(0, 1.5, len(log))
    log.loc[log.index[-1], "reward"] = 2 * log["reward"].max()
    luckiest = plan_from_log(log, 0.9).pairs.loc[(199, 1)]
    assert luckiest["q"] < luckiest["reward"] / 5


def test_a_randomized_trial_of_rare_wins_gains_about_as_much_as_the_mle():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.02, 0.2, (400, 3))
    state, action = np.arange(400).repeat(40), rng.integers(3, size=16_000)
    log = pd.DataFrame({"state": state, "action": action, "next_state": -1})
    log = log.assign(reward=rng.binomial(1, chances[state, action]), terminated=True)
    gains = [
        chances[range(400), plan.policy.loc[0:].astype(int)].mean() - chances.mean()
        for plan in (plan_from_log(log, 0.9), plan_from_log(log, 0.9, gamma_p=0.9))
    ]
    assert gains[0] > 0.85 * gains[1] > 0
