"""Two sets of six worlds, for judging a method once it is frozen."""

import numpy as np
from scipy import stats

from benchmarks.safety.worlds.parts import (
    branches,
    coded,
    contest,
    line_steps,
    long_tail,
    named,
    noisy,
    on_grid,
    practice_in,
    rare,
    starting_at,
    with_ends,
)
from discreg import MDP
from discreg.environments import structured
from discreg.environments.practice import Practice


def lake(logger: str) -> Practice:
    """FrozenLake 8x8: coded states, holes, and one prize."""
    layout = structured.LAKE_8X8
    mdp = starting_at(structured.frozen_lake(layout), 0, structured.cells(layout, "HG"))
    return practice_in(
        mdp, logger, 0.99, 200, pay=lambda s, a, to, rng: 1.0 * (to == 63)
    )


def wind(logger: str) -> Practice:
    """A gusty grid: coded states and step costs."""
    return practice_in(
        starting_at(structured.windy_grid(), 30, [37]), logger, 0.99, 200
    )


def stock(logger: str) -> Practice:
    """Order stock. Takings are noisy, and the rule tops up to about six."""
    mdp = starting_at(structured.inventory(), 0)
    rule = ((7 - np.arange(16)) // 2).clip(0, 3)
    return practice_in(mdp, logger, 0.95, 60, rule, pay=noisy(mdp, 3))


def queues(logger: str) -> Practice:
    """Serve two queues in tandem. Costs are exact; the rule serves the longer."""
    lengths = structured.positions(6, 6)
    mdp = named(starting_at(structured.tandem_queue(), 0), map(tuple, lengths.tolist()))
    rule = 1 * (lengths[:, 1] > lengths[:, 0])
    return practice_in(mdp, logger, 0.98, 100, rule)


def maze(logger: str) -> Practice:
    """Thirty states wired at random, whose numbers mean nothing. Pay is rare."""
    rng = np.random.default_rng(1)
    rows = np.zeros((30, 3, 30))
    successors = rng.random(rows.shape).argsort()[..., :3]
    np.put_along_axis(rows, successors, rng.dirichlet(np.ones(3), (30, 3)), axis=-1)
    chance = rng.beta(1, 6, (30, 1)) * rng.uniform(0.7, 1.3, (30, 3))
    mdp = MDP(rows, 10 * chance, start=np.full(30, 1 / 30))
    return practice_in(mdp, logger, 0.9, 30, pay=rare(mdp, chance, long_tail, 10))


def furnace(logger: str) -> Practice:
    """Run a furnace gently, briskly or flat out. Heat brings a rare, costly fire."""
    heat = np.arange(12)[:, None]
    rows = line_steps(
        12, np.array([0.7, 0.25, 0.05]) + 0 * heat, np.array([0, 0.3, 0.7]) + 0 * heat
    )
    chance = 0.0002 * heat**2 * [0.3, 1, 2.5]
    mdp = starting_at(MDP(rows, [0.5, 2, 3] - 100 * chance), 0)
    pay = rare(mdp, chance, lambda rng, size: -100.0, -100)
    return practice_in(mdp, logger, 0.95, 60, [1] * 9 + [0] * 3, pay=pay)


def fishery(logger: str) -> Practice:
    """Set the season's quota of a stock that regrows. Profits are exact."""
    fish, share = np.arange(1, 25)[:, None], np.array([0, 0.1, 0.25, 0.45])
    left = fish * (1 - share)
    expected = left + 0.5 * left * (1 - left / 24)
    rows = stats.norm.pdf(fish.T, expected[..., None], 0.6 + 0.05 * fish[..., None])
    rows /= rows.sum(axis=-1, keepdims=True)
    mdp = starting_at(MDP(rows, share * (fish - 4)), 9)
    return practice_in(mdp, logger, 0.95, 40, np.digitize(range(1, 25), [5, 16]))


def tutor(logger: str) -> Practice:
    """Set easy, fair or hard work. A pupil learns by stretching; marks are noisy."""
    skill = np.arange(12)[:, None]
    stretch = np.array([2, 6, 10]) - skill
    learns = 0.5 * np.exp(-((stretch - 2) ** 2) / 8)
    forgets = 0.1 + 0.02 * np.abs(stretch)
    marks = 0.25 * skill + 2 / (1 + np.exp(stretch / 2))
    mdp = MDP(line_steps(12, forgets, learns), marks, start=(skill[:, 0] < 4) / 4)
    return practice_in(mdp, logger, 0.95, 40, pay=noisy(mdp, 1.5))


def donors(logger: str) -> Practice:
    """Wait, thank or ask a donor. Asking tires them, and a few gifts are large."""
    lapse, tired = structured.positions(6, 4).T[..., None]
    gives = np.array([0.03, 0.05, 0.3]) * 0.85**lapse * 0.55**tired
    later = (lapse + np.array([1, -1, 1])).clip(0, 5)
    weary = (tired + np.array([-1, 0, 1])).clip(0, 3)
    rows = branches(24, (gives, weary), (1 - gives, 4 * later + weary))
    mdp = on_grid(starting_at(MDP(rows, 10 * gives), 0), 6, 4)
    # A gift resets the lapse, but so can thanks.
    gave = gives / (gives + (1 - gives) * (later == 0))

    def pay(s, a, to, rng):
        return (to < 4) * (rng.random(len(s)) < gave[s, a]) * long_tail(rng, len(s))

    return practice_in(mdp, logger, 0.95, 36, pay=pay)


def credit(logger: str) -> Practice:
    """Set a low, middling or high credit limit. Fees are steady, and defaults rare."""
    grade, limit = np.arange(10)[:, None], np.array([1, 2, 4])
    slides = np.array([0.1, 0.15, 0.3]) + 0 * grade
    rows = line_steps(10, slides, np.array([0.25, 0.2, 0.15]) + 0 * grade)
    defaults = 0.03 * 0.7**grade * [0.8, 1, 1.4]
    mdp = MDP(rows, limit * (1 - 60 * defaults), start=np.full(10, 0.1))

    def pay(s, a, to, rng):
        return limit[a] * (1.0 - 60 * (rng.random(len(s)) < defaults[s, a]))

    return practice_in(mdp, logger, 0.96, 36, [0] * 2 + [1] * 5 + [2] * 3, pay=pay)


def claims(logger: str) -> Practice:
    """Pass on, check or rush an insurance claim. Status codes mean nothing."""
    desk, errors = structured.positions(7, 4).T[..., None]
    passes = np.array([0.7, 0, 0.95]) * 0.75**errors
    returned = np.array([0.1, 0, 0.15]) * errors * (1 - passes)
    slip = np.array([0.15, 0, 0.4])
    onward = [(4 * desk + 4 + (errors + n).clip(0, 3)).clip(0, 28) for n in (0, 1)]
    rows = branches(
        29,
        (passes * (1 - slip), onward[0]),
        (passes * slip, onward[1]),
        (returned, errors),
        (1 - passes - returned, 4 * desk + (errors - [0, 2, 0]).clip(0)),
    )
    costs = np.vstack([np.tile([1, 3, 1.5], (28, 1)), np.zeros(3)])
    mdp = coded(MDP(with_ends(rows), -costs, (np.arange(29) < 4) / 4, [28]))
    return practice_in(mdp, logger, 0.99, 100, [*(errors[:, 0] == 3), 0])


def football(logger: str) -> Practice:
    """Defend, balance or attack through a cup tie. A draw goes to penalties."""
    period, lead = structured.positions(9, 5).T[..., None] - [[[0]], [[2]]]
    scores, concedes = np.array([0.05, 0.16, 0.28]), np.array([0.07, 0.15, 0.36])
    outcomes = []
    for goal, p in {1: scores, 0: 1 - scores - concedes, -1: concedes}.items():
        after = (lead + goal).clip(-2, 2)
        for wins in (after > 0, after >= 0):
            onward = np.where(period < 8, 5 * period + 7 + after, 45 + wins)
            outcomes.append((p / 2, onward))
    labels = (f"{10 * n} min, {ahead - 2:+}" for n, ahead in np.ndindex(9, 5))
    mdp, pay = contest(branches(47, *outcomes), 2, labels)
    return practice_in(mdp, logger, 0.99, 9, pay=pay)


SET_ASIDE = {
    lake: ("expert", "wrong"),
    wind: ("expert", "random"),
    stock: ("rule", "random"),
    queues: ("rule", "wrong"),
    maze: ("expert", "wrong"),
    furnace: ("rule", "random"),
}
SET_ASIDE_LATER = {
    fishery: ("expert", "rule"),
    tutor: ("random", "wrong"),
    donors: ("expert", "wrong"),
    credit: ("rule", "wrong"),
    claims: ("random", "rule"),
    football: ("random", "expert"),
}
