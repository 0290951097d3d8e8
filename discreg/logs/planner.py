"""A method and its settings, which can plan from a log or from any part of it."""

from dataclasses import dataclass, replace

import numpy as np

from discreg.logs.cautious import cautious_fit
from discreg.logs.columns import Flags
from discreg.logs.model import Fit
from discreg.logs.observed import Observed
from discreg.logs.shrunk_rows import epsilon_star_fit, learned_prior_fit, mle_fit
from discreg.logs.steps import Steps
from discreg.planning import optimal_actions
from discreg.validation import Floats, Integers

METHODS = ("cautious", "learned prior", "epsilon star", "discount")


@dataclass(frozen=True, eq=False)
class Planned:
    """A plan in numbers: ``policy[S]``, ``values[S]`` and ``allowed[S, A]``."""

    fit: Fit
    allowed: Flags
    policy: Integers
    values: Floats


@dataclass(frozen=True, eq=False)
class Planner:
    """The settings of ``plan_from_log``. ``horizon`` is the discount to plan at."""

    method: str
    horizon: float
    coordinates: Integers | None = None
    min_count: int = 1

    def plan(self, steps: Steps) -> Planned:
        """Fit the method's model, and solve it."""
        allowed = self._allowed(steps)
        fit = self._fit(steps, allowed)
        q = fit.solve(self.horizon, allowed & ~fit.held_back)
        # Among equals, take the action that the log knows best.
        policy = np.where(optimal_actions(q, self.horizon), steps.tries, -1).argmax(1)
        return Planned(fit, allowed, policy, q.max(axis=1))

    def wins(
        self, steps: Steps, planned: Planned, draws: int, rng: np.random.Generator
    ) -> Floats:
        """How often each action is best, when each backup is off by its own error."""
        fit, wins = planned.fit, np.zeros(steps.shape)
        noise = Observed(steps, self.horizon).outcomes(planned.values).noise
        # The prior's share of an estimate counts as so many more rows.
        doubt = noise * np.sqrt((1 - fit.model.epsilon) / steps.tries.clip(1))
        doubt = np.where(steps.tries > 0, doubt, noise) * ~steps.terminal[:, None]
        for _ in range(draws):
            rewards = rng.normal(fit.rewards + fit.caution, doubt)
            drawn = replace(fit, rewards=rewards, guess=planned.values)
            q = drawn.solve(self.horizon, planned.allowed)
            best = optimal_actions(q, self.horizon)
            wins += best / best.sum(axis=1, keepdims=True)
        return wins / draws

    def _fit(self, steps: Steps, allowed: Flags) -> Fit:
        if self.method == "cautious":
            observed = Observed(steps, self.horizon)
            return cautious_fit(observed, self.coordinates, allowed)
        if self.method == "learned prior":
            return learned_prior_fit(steps, self.coordinates)
        return mle_fit(steps) if self.method == "discount" else epsilon_star_fit(steps)

    def _allowed(self, steps: Steps) -> Flags:
        """The actions that the plan may use in each state."""
        tries, anywhere = steps.tries, steps.tries.sum(axis=0)
        most = tries.max(axis=1, keepdims=True)
        allowed = tries >= np.minimum(self.min_count, most)
        if self.method != "discount" and self.min_count:
            # A label that occurs once in the whole log cannot be told from a typo.
            allowed &= (anywhere > 1) | (tries == most)
        # Where the log never acted, assume its commonest action, not the rosiest.
        commonest = np.arange(len(anywhere)) == anywhere.argmax()
        return np.where(most > 0, allowed, commonest)
