"""The verdict, against hand-worked gains and against the truth in simulated worlds."""

import numpy as np
import pandas as pd
import pytest

import discreg
from discreg import plan_from_log
from discreg.environments.practice import Practice, with_slips
from discreg.environments.sepsis import icu_sepsis


def decisions(**rewards):
    rows = [("s", arm, r, "end", True) for arm, paid in rewards.items() for r in paid]
    names = ["state", "action", "reward", "next_state", "terminated"]
    return pd.DataFrame(rows, columns=names)


def test_the_gain_is_measured_from_the_mixture_that_practice_takes():
    plan = plan_from_log(decisions(old=[0, 2] * 150, new=[2, 4] * 50), 0.9)
    verdict, stay = plan.verdict(), plan.verdict({"s": "old"})
    # Practice earns 3/4 * 1 + 1/4 * 3.
    assert verdict.gain + verdict.flattery == pytest.approx(3 - 1.5)
    assert stay.gain + stay.flattery == pytest.approx(1 - 1.5)
    assert 1.1 < verdict.low < 1.5 < verdict.high < 1.9
    assert (verdict.better, stay.better, stay.answer) == (True, False, "worse")
    assert repr(verdict).startswith("Better than current practice: a gain of 1.")
    assert plan.verdict(plan.policy) == verdict


def test_the_luckiest_of_many_equal_actions_is_not_called_better():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(30):
        log = decisions(**{f"arm {i}": rng.normal(size=8) for i in range(20)})
        verdicts.append(plan_from_log(log, 0.9, gamma_p=0.9).verdict())
    promised = np.mean([verdict.gain + verdict.flattery for verdict in verdicts])
    # The best of 20 standard normals is 1.87 on average.
    assert promised == pytest.approx(1.87 / np.sqrt(8), abs=0.1)
    # The true gain is 0. Arms with few rows make the correction err on the safe side.
    assert -promised < np.mean([verdict.gain for verdict in verdicts]) < 0.1
    assert np.mean([verdict.better for verdict in verdicts]) <= 0.1


def test_a_plan_that_rests_on_a_few_lucky_patients_is_not_called_better():
    icu = icu_sepsis()
    log = icu.log(2000, seed=0)
    naive, careful = plan_from_log(log, 0.99, gamma_p=0.99), plan_from_log(log, 0.99)
    truth = icu.practice.value(naive.policy) - icu.practice.current
    for verdict in naive.verdict(), careful.verdict(naive.policy):
        assert verdict.gain + verdict.flattery > truth + 0.1
        assert verdict.low < truth < verdict.high and not verdict.better


def test_the_interval_covers_the_true_gain_and_narrows_with_data():
    mdp = discreg.random_chain(seed=1)
    mdp = discreg.MDP(mdp.transitions, mdp.rewards, start=0)
    noisy = lambda s, a, to, rng: rng.normal(mdp.rewards[s, a])  # noqa: E731
    practice = Practice(mdp, with_slips(mdp, [0] * 10, 0.5), 0.9, 20, noisy)
    covered, widths = [], {}
    for episodes in (20, 320):
        for seed in range(10):
            plan = plan_from_log(practice.log(episodes, seed), 0.9)
            verdict = plan.verdict()
            truth = practice.value(plan.policy) - practice.current
            covered.append(verdict.low <= truth <= verdict.high)
        widths[episodes] = verdict.high - verdict.low
    assert np.mean(covered) >= 0.9
    assert verdict.better and widths[320] < widths[20] / 2


@pytest.mark.parametrize(
    "rewards", [{"a": [1]}, {"a": [1], "b": [2]}, {"a": [3] * 50}, {"a": [0, 1] * 9}]
)
def test_no_repeats_or_no_alternative_is_not_enough_evidence(rewards):
    assert plan_from_log(decisions(**rewards), 0.9).verdict().answer == (
        "not enough evidence"
    )


def test_an_action_never_tried_in_its_state_is_neither_praised_nor_condemned():
    rows = [("a", "x", 1, "b"), ("b", "x", 0, "a"), ("b", "y", 5, "a")] * 100
    log = pd.DataFrame(rows, columns=["state", "action", "reward", "next_state"])
    plan = plan_from_log(log, 0.9)
    assert plan.verdict().better
    assert plan.verdict({"a": "y", "b": "y"}).answer == "not enough evidence"


def test_counted_rows_get_the_verdict_of_the_rows_that_they_stand_for():
    log = decisions(old=[0, 2] * 1500, new=[1, 3] * 500)
    counted = log.value_counts().reset_index()
    full = plan_from_log(log, 0.9).verdict()
    short = plan_from_log(counted, 0.9, count="count").verdict()
    assert short.gain + short.flattery == pytest.approx(full.gain + full.flattery)
    # The folds are dealt differently, which moves the ends a little.
    assert (short.low, short.high) == pytest.approx((full.low, full.high), abs=0.06)


def test_a_river_whose_prize_was_never_seen_gets_no_bounds():
    river = discreg.river_swim()
    river = discreg.MDP(river.transitions, river.rewards, start=0)
    practice = Practice(river, with_slips(river, [1, 0, 1, 1, 1, 1], 0.1), 0.99, 40)
    logs = (practice.log(6, seed) for seed in range(20))
    plan = plan_from_log(next(log for log in logs if log["state"].max() < 3), 0.99)
    verdict = plan.verdict()
    assert practice.gain(plan.policy) < 0 < verdict.gain
    assert verdict.low == -np.inf and "too small to put bounds" in repr(verdict)
    assert np.isfinite(plan_from_log(practice.log(500, 0), 0.99).verdict().low)


def test_one_row_that_stayed_put_is_not_taken_to_stay_for_ever():
    # Running wears a machine every other step, and costs its wear. Mending costs 5.
    rows = [(s, "run", -s / 4, s + worn) for s in range(4) for worn in (0, 1)] * 400
    rows += [(4, "mend", -5, 0)] * 800 + [(4, "run", -1, 4)]
    log = pd.DataFrame(rows, columns=["state", "action", "reward", "next_state"])
    log["reward"] -= 5 * (log["action"] == "mend")
    plan = plan_from_log(log, 0.99, gamma_p=0.99)
    steady = plan_from_log(pd.concat([log, *[log.tail(1)] * 400]), 0.99, gamma_p=0.99)
    lone, known = plan.verdict(), steady.verdict()
    assert plan.policy[4] == steady.policy[4] == "run"
    assert lone.gain - lone.low > 10 * (known.gain - known.low)
