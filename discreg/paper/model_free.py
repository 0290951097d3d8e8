"""The paper's Figures 8, 9 and 11 to 13: model-free methods (Chapter 11).

The sizes for Figures 11 to 13 are ours, since the paper's text does not give them.
"""

from functools import partial

from discreg import methods
from discreg.environments.tabular import grid_world, random_chain, river_swim
from discreg.experiments.protocol import Method
from discreg.experiments.tabular import Experiment
from discreg.paper.setting import Figures, Setting
from discreg.paper.tabular import GLOBAL_METHODS, RIVER
from discreg.sampling import sample_draws, sample_trajectories

CHAIN = Experiment(random_chain, partial(sample_draws, draws=80))
"""80 random pairs from a new Random Chain each time, for Figures 8 and 13."""

ORACLES: dict[str, Method] = {
    "oracle": methods.oracle,
    "method-1-oracle": methods.method_1_oracle,
    "method-2-oracle": methods.method_2_oracle,
}
"""The methods of Figures 9, 11 and 12 that read the true MDP."""

FROM_DATA: dict[str, Method] = {
    "discount": methods.discount,
    "pessimistic": methods.pessimistic,
    "algorithm-1": methods.method_1,
    "method-2": methods.method_2,
}
"""The methods of Figure 13, which see only the data."""

_EPSILONS = (0, 0.2, 0.4, 0.6, 0.8, 0.99)


def _with_oracles(experiment: Experiment) -> Setting:
    return Setting(experiment, GLOBAL_METHODS | ORACLES, 500, _EPSILONS)


def _river(trajectories: int) -> Experiment:
    walks = partial(sample_trajectories, trajectories=trajectories, steps=20)
    return Experiment(river_swim(), walks)


def _grid(draws: int) -> Experiment:
    return Experiment(grid_world, partial(sample_draws, draws=draws))


FIGURES: Figures = {
    "8": Setting(
        CHAIN,
        {"discount": methods.discount, "weighted-average": methods.weighted_average},
        datasets=1000,
    ),
    "9": _with_oracles(RIVER),
    "11": {f"{n} trajectories": _with_oracles(_river(n)) for n in (2, 10, 20, 50)},
    "12": {
        "Random Chain, 80 draws": _with_oracles(CHAIN),
        "GridWorld, 18 draws": _with_oracles(_grid(18)),
        "GridWorld, 256 draws": _with_oracles(_grid(256)),
    },
    "13": Setting(CHAIN, FROM_DATA, datasets=500),
}
