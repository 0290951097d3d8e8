"""The paper's Figures 4 to 6: model-based methods in small MDPs (Chapter 9)."""

from functools import partial

from discreg import methods
from discreg.datasets import DataSets
from discreg.environments.tabular import (
    grid_world,
    left_right_target,
    random_chain,
    river_swim,
)
from discreg.experiments.protocol import Method
from discreg.experiments.tabular import Experiment
from discreg.mdp import MDP
from discreg.paper.setting import Figures, Setting
from discreg.sampling import sample_draws, sample_pairs, sample_trajectories
from discreg.validation import Integers, Seed


def _chain_with_bonus(size: int, seed: Seed) -> MDP:
    chain = random_chain(size=size, seed=seed)
    chain.rewards[:, 0, 0] += 1
    return chain


def _left_right(
    data: DataSets, epsilon: float, wrap: bool = False, scale: float = 1
) -> Integers:
    # As in the paper, every curve starts from the same plan: the one with no prior.
    target = left_right_target(wrap=wrap) if epsilon else None
    return methods.prior(data, epsilon, target, scale)


def _all_four(pseudocount: float) -> dict[str, Method]:
    state_action = partial(methods.state_action, pseudocount=pseudocount)
    return GLOBAL_METHODS | {"state-action": state_action, "oracle": methods.oracle}


RIVER = Experiment(river_swim(), partial(sample_trajectories, trajectories=5, steps=19))
"""Five random swims of 19 steps, for Figures 5b, 6 and 9."""

GLOBAL_METHODS: dict[str, Method] = {
    "discount": methods.discount,
    "uniform": methods.prior,
}
_EXPERT_PRIORS: dict[str, Method] = {
    "left-right": _left_right,
    # The published curve fits a prior that wraps around and has a sixth of the mass.
    "left-right-wrapped": partial(_left_right, wrap=True, scale=1 / 6),
}

FIGURES: Figures = {
    "4": Setting(
        Experiment(_chain_with_bonus, partial(sample_pairs, visits=4)),
        GLOBAL_METHODS,
        datasets=10_000,
    ),
    "5a": Setting(
        Experiment(
            partial(random_chain, rewards_per="state"), partial(sample_draws, draws=80)
        ),
        _all_four(pseudocount=0.5),
        datasets=5000,
    ),
    "5b": Setting(RIVER, _all_four(pseudocount=0.25), datasets=5000),
    "5c": Setting(
        Experiment(grid_world, partial(sample_draws, draws=18)),
        _all_four(pseudocount=0.25),
        datasets=5000,
    ),
    "6": Setting(RIVER, GLOBAL_METHODS | _EXPERT_PRIORS, datasets=5000),
}
