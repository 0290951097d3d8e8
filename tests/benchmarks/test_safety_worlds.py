"""The safety benchmark's worlds are valid. No method is run on them here."""

import numpy as np
import pytest

from benchmarks.safety import worlds
from benchmarks.safety.worlds.development import river, shop

WORLDS = worlds.DEVELOPMENT | worlds.SET_ASIDE | worlds.SET_ASIDE_LATER
SETTINGS = [(world, logger) for world in WORLDS for logger in WORLDS[world]]


@pytest.mark.parametrize("world", [w for w in WORLDS if w("random").pay])
def test_pay_has_the_mean_of_the_rewards(world):
    practice, rng, draws = world("random"), np.random.default_rng(0), 20_000
    mdp = practice.mdp
    for state, action in np.argwhere(mdp.available & ~mdp.terminal[:, None]):
        successors = rng.choice(mdp.states, draws, p=mdp.transitions[state, action])
        paid = practice.pay(
            np.full(draws, state), np.full(draws, action), successors, rng
        )
        # The second term allows for an outcome too rare to show in the spread.
        allowed = 5 * paid.std() / draws**0.5 + 0.005
        assert paid.mean() == pytest.approx(mdp.rewards[state, action], abs=allowed)


@pytest.mark.parametrize(("world", "logger"), SETTINGS)
def test_a_logger_beats_chance_and_leaves_room_to_gain(world, logger):
    skill = world("random").gain(world(logger).logger)
    assert skill < 0.99
    # The shop's rule is the one logger that does worse than chance.
    if logger != "random" and world is not shop:
        assert skill > 0


@pytest.mark.parametrize(("world", "logger"), SETTINGS)
def test_the_smaller_log_has_episodes_to_fold(world, logger):
    episodes = worlds.episodes_for(world(logger), min(worlds.ROWS_PER_PAIR))
    assert episodes >= (6 if world is river else 10)
