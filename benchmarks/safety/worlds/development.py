"""The twelve worlds on which a method may be designed."""

import numpy as np

import discreg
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
)
from discreg import MDP
from discreg.environments import structured
from discreg.environments.practice import Practice


def cliff(logger: str) -> Practice:
    """Slippery CliffWalking: coded states, step costs, and falls that cost 100."""
    mdp = starting_at(structured.slippery_cliff(), 36, [47])
    falls = (-1 - mdp.rewards).clip(0) / 99
    back = mdp.transitions[..., 36].clip(1e-9)

    def pay(s, a, to, rng):
        return -1.0 - 99 * ((to == 36) & (rng.random(len(s)) < (falls / back)[s, a]))

    return practice_in(mdp, logger, 0.99, 200, pay=pay)


def mobile_health(logger: str) -> Practice:
    """Prompt a user to walk, at the price of a growing burden. Rewards are noisy."""
    burden, day, place = structured.positions(5, 7, 3).T
    moods = line_steps(5, np.array([0.4, 0]), np.array([0, 0.6]))[burden][..., burden]
    transitions = moods * (day == (day[:, None, None] + 1) % 7) / 3
    effect = np.array([0.35, 0, 0.7])[place] * (1 - burden / 4)
    rewards = 1.2 - 0.2 * burden[:, None] + np.outer(effect, [0, 1])
    mdp = MDP(transitions, rewards, start=((burden == 0) & (day == 0)) / 3)
    labels = list(zip(burden.tolist(), day.tolist(), place.tolist(), strict=True))
    mdp = named(mdp, labels)
    rule = 1 * ((place == 2) & (burden < 2))
    return practice_in(mdp, logger, 0.95, 42, rule, pay=noisy(mdp, 1))


def engine(logger: str) -> Practice:
    """Replace a wearing engine. Costs are exact, and the rule waits too long."""
    mdp = starting_at(structured.engine_replacement(), 0)
    return practice_in(mdp, logger, 0.99, 100, 1 * (np.arange(30) >= 24))


def river(logger: str) -> Practice:
    """River Swim. The rule swims upstream, except from the second state."""
    return practice_in(
        starting_at(discreg.river_swim(), 0), logger, 0.99, 40, [1, 0, 1, 1, 1, 1]
    )


def ward(logger: str) -> Practice:
    """Stronger doses cure sooner, and now and then kill. States have names."""
    severity = np.arange(10)[:, None]
    cure = np.array([0.25, 0.4, 0.55, 0.65]) - 0.01 * severity
    rows = line_steps(10, cure, np.array([0.3, 0.2, 0.15, 0.1]) + 0 * cure)
    death = 0.002 + 0.0003 * severity**2 * [2, 1, 0.5, 0.3] + [0, 0.002, 0.01, 0.04]
    transitions = np.zeros((11, 4, 11))
    transitions[:10, :, :10] = rows * (1 - death[..., None])
    transitions[:10, :, 10] = death
    transitions[[0, 10]] = np.eye(11)[[0, 10], None]
    terminal = np.isin(np.arange(11), [0, 10])
    rewards = (-1 - 200 * transitions[..., 10]) * ~terminal[:, None]
    mdp = MDP(transitions, rewards, start=~terminal / 9, terminal=terminal)
    labels = ["home", *(f"grade {letter}" for letter in "KDQAWMBXF"), "died"]
    mdp = named(mdp, labels)

    def pay(s, a, to, rng):
        return -1.0 - 200 * (to == 10)

    return practice_in(mdp, logger, 0.99, 100, [1] * 11, pay=pay)


def shop(logger: str) -> Practice:
    """Leave a customer be, write, or offer a discount. Most days bring no sale."""
    loyalty = np.arange(8)[:, None]
    rows = line_steps(
        8,
        np.array([0.25, 0.2, 0.05]) + 0.03 * loyalty * [0, 1, 0],
        np.array([0.05, 0.3, 0.45]) + 0 * loyalty,
    )
    chance = (0.02 + 0.03 * loyalty) * [1, 1.1, 1.3]
    mdp = MDP(rows, 10 * chance - [0, 0.1, 0.9], start=np.full(8, 1 / 8))
    pay = rare(mdp, chance, long_tail, 10)
    return practice_in(mdp, logger, 0.95, 50, [2, 2, 1, 1, 1, 0, 0, 0], pay=pay)


def reservoir(logger: str) -> Practice:
    """Release water for power. A fuller lake gives more, but spills. Pay is exact."""
    level = np.arange(20)[:, None]
    released = np.minimum(np.arange(4), level)
    rain = enumerate([0.35, 0.25, 0.15, 0.1, 0.1, 0.05])
    rows = branches(20, *((p, (level - released + n).clip(0, 19)) for n, p in rain))
    mdp = starting_at(MDP(rows, released**0.8 * (1 + level / 10)), 8)
    return practice_in(mdp, logger, 0.97, 52, np.digitize(range(20), [3, 8, 14]))


def battery(logger: str) -> Practice:
    """Sell, hold or buy power as its price wanders. The meter's bill is noisy."""
    charge, price = structured.positions(6, 4).T[..., None]
    after = (charge + np.array([-1, 0, 1])).clip(0, 5)
    drift = {-1: 0.3, 0: 0.4, 1: 0.3}.items()
    rows = branches(24, *((p, 4 * after + (price + n).clip(0, 3)) for n, p in drift))
    sold = charge - after
    rewards = sold * np.array([1, 2, 3, 6])[price] - 0.2 * np.abs(sold)
    mdp = on_grid(starting_at(MDP(rows, rewards), 1), 6, 4)
    return practice_in(mdp, logger, 0.98, 48, pay=noisy(mdp, 2))


def adverts(logger: str) -> Practice:
    """Spend a slowly refilled budget on cold, warm or keen visitors. Few buy."""
    budget, visitor = structured.positions(8, 3).T[..., None]
    spent = np.minimum(np.arange(3), budget)
    outcomes = [
        (p * share, 3 * (budget - spent + refill).clip(0, 7) + kind)
        for refill, p in enumerate([0.5, 0.5])
        for kind, share in enumerate([0.5, 0.3, 0.2])
    ]
    buys = np.array([0.04, 0.12, 0.35])[visitor] * np.array([0.1, 0.6, 1])[spent]
    mdp = on_grid(starting_at(MDP(branches(24, *outcomes), 10 * buys), 12), 8, 3)
    return practice_in(mdp, logger, 0.95, 50, pay=rare(mdp, buys, long_tail, 10))


def patching(logger: str) -> Practice:
    """Defer, patch live, or reboot a server. Unpatched flaws bring a rare breach."""
    flaws, busy = structured.positions(10, 2).T[..., None]
    left = (flaws - np.array([0, 1, 9])).clip(0)
    outcomes = [
        (p * share, 2 * (left + found).clip(0, 9) + load)
        for found, p in enumerate([0.5, 0.35, 0.15])
        for load, share in enumerate([0.35, 0.65])
    ]
    breach = 0.0005 + 0.0015 * left
    downtime = np.array([0, 1, 3]) * (1 + 2 * busy)
    mdp = MDP(branches(20, *outcomes), -downtime - 250 * breach)
    mdp = on_grid(starting_at(mdp, 0), 10, 2)
    pay = rare(mdp, breach, lambda rng, size: -250.0, -250)
    return practice_in(mdp, logger, 0.97, 60, 2 * (flaws[:, 0] >= 5), pay=pay)


def courier(logger: str) -> Practice:
    """Drive to the depot by numbered junctions. The rule heads straight for it."""
    rng, here = np.random.default_rng(4), np.arange(36)[:, None]
    places = structured.positions(6, 6) + rng.uniform(-0.3, 0.3, (36, 2))
    apart = np.linalg.norm(places[:, None] - places, axis=-1)
    roads = rng.permuted(apart.argsort()[:, 1:5], axis=1)
    minutes = apart[here, roads] * rng.choice([1, 2, 5], (36, 4), p=[0.5, 0.3, 0.2])
    diverted = [(0.05, roads[:, [turn]]) for turn in range(4)]
    rows, away = branches(36, (0.8, roads), *diverted), here != 14
    mdp = coded(MDP(rows, -minutes * away, away[:, 0] / 35, [14]))
    return practice_in(mdp, logger, 0.98, 60, apart[roads, 14].argmin(axis=1))


def deal(logger: str) -> Practice:
    """Call, give a demo, or ask a buyer to sign before their patience runs out."""
    interest, patience = structured.positions(6, 5).T[..., None]
    signs = np.array([0, 0, 0.9]) * (interest / 5) ** 1.5
    warms = np.array([0.3, 0.15, 0]) + interest * [-0.04, 0.13, 0]
    tires = np.array([0.2, 0.5, 1])
    outcomes = [(signs, 31)]
    for keener, p in enumerate([1 - warms, warms]):
        for spent, q in enumerate([1 - tires, tires]):
            left = patience - spent * np.array([1, 1, 2])
            onward = np.where(left < 0, 30, 5 * (interest + keener).clip(0, 5) + left)
            outcomes.append(((1 - signs) * p * q, onward))
    labels = (f"interest {i}, patience {n}" for i, n in np.ndindex(6, 5))
    mdp, pay = contest(branches(32, *outcomes), 9, labels)
    return practice_in(mdp, logger, 0.98, 60, pay=pay)


DEVELOPMENT = {
    cliff: ("expert", "wrong"),
    mobile_health: ("rule", "random"),
    engine: ("rule", "wrong"),
    river: ("random", "expert"),
    ward: ("rule", "expert"),
    shop: ("random", "rule"),
    reservoir: ("expert", "rule"),
    battery: ("random", "wrong"),
    adverts: ("expert", "wrong"),
    patching: ("rule", "wrong"),
    courier: ("random", "rule"),
    deal: ("random", "expert"),
}
