"""Plans from logs, against hand-worked values and the package's dense functions."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.sparse.linalg import spsolve

import discreg
from discreg import plan_from_log

COLUMNS = ["state", "action", "reward", "next_state", "terminated"]
every_method = pytest.mark.parametrize(
    "method",
    [{}, {"method": "learned prior"}, {"method": "epsilon star"}, {"gamma_p": 0.9}],
    ids=str,
)


def table(rows):
    return pd.DataFrame(rows, columns=COLUMNS[: len(rows[0])])


def log_of(counts, rewards):
    cells = np.repeat(np.argwhere(counts), counts[counts > 0], axis=0)
    state, action, successor = cells.T
    return table(
        list(zip(state, action, rewards[state, action], successor, strict=True))
    )


def bandit(**rewards):
    return table([("s", arm, r, "s") for arm, paid in rewards.items() for r in paid])


@pytest.mark.parametrize("seed", range(8))
def test_every_method_agrees_with_its_dense_form(seed):
    rng = np.random.default_rng(seed)
    states, actions = rng.integers(2, 60), rng.integers(1, 4)
    rows = rng.dirichlet(np.full(states, 0.1), (states, actions))
    counts = rng.multinomial(rng.integers(2, 9, (states, actions)), rows)
    rewards = rng.normal(size=(states, actions)) * 10.0 ** rng.integers(-6, 7)
    log, gamma = log_of(counts, rewards), rng.choice([0.6, 0.99, 0.9999])
    learned = discreg.learned_prior_estimate(counts, np.arange(states)[:, None])
    for options, model, horizon in [
        ({"method": "learned prior"}, learned, gamma),
        ({"method": "epsilon star"}, discreg.state_action_estimate(counts), gamma),
        ({"gamma_p": 0.5}, discreg.mle(counts), 0.5),
        ({"gamma_p": 0}, discreg.mle(counts), 0),
    ]:
        plan = plan_from_log(log, gamma, **options)
        dense = discreg.solve(model, rewards, horizon)
        error = np.abs(plan.pairs["q"].unstack() - dense.q).max(axis=None)
        assert error < 1e-7 * np.abs(dense.q).max()
        np.testing.assert_array_equal(plan.policy, dense.policy)

    # The reported prior mass, at the true discount, gives the same policy.
    plan = plan_from_log(log, gamma, gamma_p=0.5)
    implied = discreg.dirichlet_estimate(counts, plan.pairs["prior_mass"].unstack())
    assert list(plan.policy) == list(discreg.solve(implied, rewards, gamma).policy)


def slow_river(states=1500):
    rng = np.random.default_rng(0)
    state, action = np.indices((states, 2, 8))[:2].reshape(2, -1)
    move = np.where(action, rng.choice([-1, 0, 1], len(state), p=[0.1, 0.2, 0.7]), -1)
    reward = (state == states - 1) + 0.001 * (action == 0)
    columns = state, action, reward, (state + move).clip(0, states - 1)
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=False)))


def test_a_slowly_mixing_chain_is_solved_exactly():
    log, states = slow_river(), 1500
    plan = plan_from_log(log, 0.999, gamma_p=0.999)
    pair = 2 * log.state + log.action
    model = sparse.csr_array((np.full(len(log), 1 / 8), (pair, log.next_state)))
    rewards = log.groupby(pair).reward.mean().to_numpy()
    chosen = 2 * np.arange(states) + plan.policy.to_numpy()
    exact = spsolve(sparse.eye_array(states) - 0.999 * model[chosen], rewards[chosen])
    np.testing.assert_allclose(plan.values, exact, atol=1e-6)
    assert (rewards + 0.999 * model @ exact <= exact.repeat(2) + 1e-6).all()


@every_method
@pytest.mark.parametrize("reward", [1, 0])
def test_the_end_of_a_log_is_not_termination(method, reward):
    log = bandit(stay=[reward] * 3)
    for form in (log, log.drop(columns="next_state").assign(episode=1)):
        assert plan_from_log(form, 0.9, **method).values["s"] == pytest.approx(
            10 * reward
        )


@every_method
def test_a_state_seen_only_as_a_successor(method):
    log = table([("a", "go", 1, "b")] * 200)
    plan = plan_from_log(log, 0.9, draws=3, truncated=True, **method)
    assert list(plan.unvisited) == ["b"]
    assert plan.policy.isna().to_dict() == {"a": False, "b": True}
    assert plan.values["a"] == pytest.approx(10)

    plan = plan_from_log(log, 0.9, terminal=["b"], **method)
    assert plan.states["status"].to_dict() == {"a": "visited", "b": "terminal"}
    assert plan.values.to_dict() == pytest.approx({"a": 1, "b": 0}, abs=0.01)


@every_method
@pytest.mark.parametrize("after", [np.nan, 1, 3])
def test_nothing_follows_a_terminated_row(method, after):
    log = table([(1, "go", 1, 2, False), (2, "go", 5, after, True)] * 500)
    plan = plan_from_log(log, 0.9, **method)
    assert plan.values[[1, 2]].tolist() == pytest.approx([5.5, 5], abs=0.02)
    assert plan.values.index.tolist() == [1, 2, 3][: 2 + (after == 3)]
    assert plan.unvisited.empty


@every_method
def test_an_untried_action_is_not_recommended_unless_admitted(method):
    log = table([("a", 0, -1, "a"), ("b", 2, 5, "b"), ("b", 3, 4, "b")] * 20)
    plan = plan_from_log(log, 0.9, **method)
    assert plan.policy.to_dict() == {"a": 0, "b": 2}
    assert plan.pairs.loc["a", "eligible"].to_dict() == {0: True, 2: False, 3: False}
    assert plan.states["alternatives"].to_dict() == {"a": 0, "b": 1}
    admitted = plan_from_log(log, 0.9, min_count=0, **method)
    assert admitted.pairs["eligible"].all()
    # The default expects no more of an untried action than of its state's others.
    assert not method or admitted.policy["a"] == 2


def test_min_count_falls_back_on_the_most_tried():
    log = bandit(common=[1] * 9, rare=[2] * 3)
    advice = [plan_from_log(log, 0.9, min_count=n).policy["s"] for n in (3, 4, 100)]
    assert advice == ["rare", "common", "common"]


NOISY = [0.0, 2.0] * 25


@every_method
def test_a_prize_for_finishing_is_paid_at_most_once(method):
    rng = np.random.default_rng(0)
    after = rng.integers(24, size=400)
    columns = *rng.integers(20, size=(2, 400)) % [[20], [5]], after == 23, after
    log = pd.DataFrame(dict(zip(COLUMNS, (*columns, after >= 20), strict=True)))
    values = plan_from_log(log, 0.999, **method).values
    assert values.between(-1e-6, 1 + 1e-6).all()
    assert values.max() > 0.25


def test_worn_engines_are_replaced_though_epsilon_star_never_would():
    rng = np.random.default_rng(0)
    mileage, rows = np.zeros(130, dtype=int), []
    for _ in range(120):
        renew = rng.random(130) < 0.0002 + 0.1 * (mileage / 70) ** 3
        after = np.where(renew, 0, mileage + rng.choice(3, 130, p=[0.35, 0.64, 0.01]))
        cost = np.where(renew, 10, 0.004 * mileage)
        rows += zip(mileage, renew, -cost, after, strict=True)
        mileage = after
    plan = plan_from_log(table(rows), 0.999)
    could = plan.pairs["eligible"].unstack()[True]
    assert plan.policy[could].loc[60:].all() and could.loc[60:].any()
    assert not plan.policy.loc[:40].any()
    paper = plan_from_log(table(rows), 0.999, method="epsilon star")
    assert not paper.policy[paper.pairs["eligible"].unstack()[False]].any()


def test_wins_match_the_beta_posterior():
    ends = [(1, "won", True), (0, "lost", True)]
    rows = [("s", "a", *ends[i >= 6]) for i in range(10)]
    rows += [("s", "b", *ends[i >= 3]) for i in range(7)]
    plan = plan_from_log(table(rows), 0.9, gamma_p=0.9, draws=300)
    exact = stats.beta(6, 4).expect(stats.beta(3, 4).cdf)
    assert plan.pairs["wins"].tolist() == pytest.approx([exact, 1 - exact], abs=0.07)


def test_wins_reflect_reward_noise_and_share_ties():
    log = bandit(a=np.add(NOISY, 0.2), b=NOISY)
    wins = plan_from_log(log, 0.9, draws=200).states["wins"]["s"]
    assert wins == pytest.approx(stats.norm.cdf(0.2 / 0.2), abs=0.12)
    tied = plan_from_log(bandit(a=[1, 1], b=[1, 1]), 0.9, draws=5)
    assert tied.pairs["wins"].tolist() == [0.5, 0.5]


def test_labels_stay_text_in_the_display_and_the_plot():
    tag, price = "<b>x</b>", r"$5_^\oops$"
    log = table([(tag, price, 1, price), (price, tag, 0, "unseen")])
    plan = plan_from_log(log, 0.9)
    assert "&lt;b&gt;x" in plan._repr_html_() and tag not in plan._repr_html_()
    assert "2 visited, 1 unvisited" in repr(plan)
    figure = plan.plot()
    figure.canvas.draw()
    shown = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert shown == [price, tag, "unseen"]
    plt.close(figure)


@every_method
def test_a_rarely_tried_ending_does_not_collect_its_prize_twice(method):
    rows = [("s", "often", 10, None, True)] * 50 + [("s", "seldom", 9, None, True)] * 2
    plan = plan_from_log(table(rows), 0.9, **method)
    assert plan.policy["s"] == "often"
    assert plan.values["s"] == pytest.approx(10, abs=0.05)


@every_method
def test_a_lone_action_is_shown_as_having_no_alternative_not_as_certain(method):
    log = table([("a", 0, 1, "b"), ("b", 0, 1, "a"), ("b", 1, 2, "a")] * 9)
    plan = plan_from_log(log, 0.9, draws=5, **method)
    assert plan.states["wins"].isna().to_dict() == {"a": True, "b": False}
    assert "In 1 of them the log offers no alternative" in repr(plan)


def test_changes_lead_the_display_with_their_evidence():
    log = bandit(usual=NOISY * 2, rare=np.add(NOISY, 1))
    plan = plan_from_log(log, 0.9)
    (change,) = plan.changes.to_dict("records")
    noise = np.sqrt(150 / 148)  # every reward is 1 from its action's mean
    assert change == pytest.approx(
        {"usual": "usual", "usual_count": 100, "action": "rare", "count": 50}
        | {"lead": 1, "stderr": noise * np.sqrt(1 / 100 + 1 / 50)}
    )
    assert repr(plan).startswith("The plan changes the usual action in 1 of 1 visited")
    assert "value" not in repr(plan) + plan._repr_html_()
    assert plan_from_log(bandit(usual=[2, 2, 2], rare=[1, 1]), 0.9).changes.empty


@pytest.mark.parametrize("method", ["learned prior", "epsilon star"])
def test_noisy_rewards_are_steadied_so_that_two_lucky_rows_seldom_win(method):
    rng = np.random.default_rng(0)
    state, action = np.arange(100).repeat(42), np.tile([0] * 40 + [1] * 2, 100)
    log = pd.DataFrame({"state": state, "action": action, "next_state": state})
    log["reward"] = rng.normal(size=len(log))
    errors = plan_from_log(log, 0.9, method=method).pairs["reward"].xs(1, level=1)
    # The true rewards are 0, and the mean of two rows has the variance 1/2.
    assert (errors**2).mean() < 0.15
