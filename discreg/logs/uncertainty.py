"""How far a policy's gain in a log's MLE may be from its true gain (Chapter 17)."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from discreg.estimators.learned_prior import fit_prior
from discreg.logs.observed import Observed, Outcomes
from discreg.logs.shrunk_rows import final_rewards
from discreg.logs.steps import Steps
from discreg.validation import Floats, Integers

IMAGINED_ROWS = 5
"""The variance allows for so many more rows of each pair, unlike those seen.

With fewer, the luckiest of 20 equal actions is called better in over one log in twenty.
"""

# With fewer episodes than this, steps are held out and summed one by one.
_ENOUGH_EPISODES = 10
# After fewer samples than this, the next is a record more than one time in twenty.
_ENOUGH_SAMPLES = 19
# A pair with fewer rows may well lead to a state that the log has never seen.
_EXPLORED = 10
_ROUNDING = 1e-9


class Margins(NamedTuple):
    """How far below and above its estimate a gain may be, at 95% on each side."""

    below: float
    above: float


def margins(
    whole: Observed,
    chances: Floats,
    start: Floats,
    coordinates: Integers | None,
    other_variance: float,
) -> Margins:
    """The margins for the gain of the policy ``chances[S, A]`` over practice."""
    steps, tries = whole.steps, whole.steps.tries
    visits = whole.visits(chances, start)
    usual = whole.visits(whole.complete(whole.shares), start)
    freedom = _degrees_of_freedom(steps)
    if not freedom or _barely_explored(steps, usual):
        return Margins(np.inf, np.inf)

    seen = whole.outcomes(whole.values(chances, whole.rewards))
    pull = _pull(steps, seen, visits)
    pull -= _pull(steps, whole.outcomes(whole.practice_values), usual)
    variance = float(steps.weight @ pull**2)
    if (episode := episodes(steps)) is not None:
        # Steps of one episode may share a cause that the state does not show.
        sums = np.bincount(episode, steps.weight * pull)
        variance = max(variance, float(sums @ sums))
    leverage = (visits - usual) * (tries > 0) / tries.clip(1)
    unseen = np.sum(leverage**2 * _next_row_variance(whole, seen, coordinates))
    variance += IMAGINED_ROWS * unseen + other_variance
    margin = stdtrit(freedom, 0.95) * np.sqrt(variance)
    margin += _ROUNDING * (start @ np.abs(whole.practice_values))

    disaster = np.max(leverage * seen.disaster, initial=0)
    untried = visits[(tries == 0) & tries.any(axis=1, keepdims=True)].sum()
    # An untried action may earn the log's lowest or highest reward for ever.
    extremes = np.append(steps.reward, 0) / (1 - whole.gamma)
    below = margin + disaster + untried * (whole.floor - extremes.min())
    above = margin + untried * (extremes.max() - whole.floor)
    return Margins(float(below), float(above))


def episodes(steps: Steps) -> Integers | None:
    """Each step's episode, if there are enough of them to serve as a sample."""
    if steps.episode is None or steps.episode.max() + 1 < _ENOUGH_EPISODES:
        return None
    return steps.episode


def _barely_explored(steps: Steps, usual: Floats) -> bool:
    """Whether a reward beyond all those in the log is too likely for any bound.

    That takes a way on that is hardly tried, few pairs, and a log that is only a few
    times as long as the future that practice cares about.
    """
    tries, tried = steps.tries, steps.tries > 0
    open_ended = (steps.total(~steps.ended) > 0) & (tries < _EXPLORED)
    lifetimes = tries.sum() / usual[tried].sum()
    return bool(open_ended.any() and max(tried.sum(), lifetimes) < _ENOUGH_SAMPLES)


def _next_row_variance(
    whole: Observed, seen: Outcomes, coordinates: Integers | None
) -> Floats:
    """How far each pair's next outcome may be from its mean, squared.

    A few rows that agree show no noise, but the learned prior knows of other places
    that the pair might lead to.
    """
    steps = whole.steps
    learned = fit_prior(steps.counts, coordinates, np.flatnonzero(steps.terminal))
    worth = final_rewards(steps) + whole.gamma * seen.values
    own = (whole.rows @ worth).reshape(steps.shape)
    # Centred, so that a level which all states share cannot swamp the squares.
    own, worth = own - worth.mean(), worth - worth.mean()
    square = learned.expect(worth**2) - 2 * own * learned.expect(worth) + own**2
    return np.maximum(seen.noise**2, learned.epsilon * square)


def _pull(steps: Steps, seen: Outcomes, visits: Floats) -> Floats:
    """How far each step moves a policy's value: its Bellman error times leverage."""
    errors = seen.surprises + (seen.means - seen.values[:, None]).take(steps.pair)
    return (visits / steps.tries.clip(1)).take(steps.pair) * errors


def _degrees_of_freedom(steps: Steps) -> float:
    """How many repeats or episodes the noise was measured on."""
    repeats, episode = (steps.tries - 1).clip(0).sum(), episodes(steps)
    return repeats if episode is None else min(repeats, episode.max())
