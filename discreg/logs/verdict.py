"""Is a policy better than current practice? An answer from the log (Chapter 17)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from discreg.logs.model import Fit
from discreg.logs.observed import Observed
from discreg.logs.planner import Planner
from discreg.logs.steps import Steps
from discreg.logs.uncertainty import episodes, margins
from discreg.progress import progress
from discreg.validation import Floats, Integers

FOLDS = 5


@dataclass(frozen=True, repr=False)
class Verdict:
    """A policy's gain over current practice, in value from the log's starting states.

    Attributes
    ----------
    gain : float
        The gain in the log's MLE, less the ``flattery``.
    low, high : float
        A 90% interval for the true gain; infinite if the log is too small for one.
    flattery : float
        How much of the MLE's gain is put down to choosing by luck.
    """

    gain: float
    low: float
    high: float
    flattery: float

    @property
    def better(self) -> bool:
        """Whether the whole interval is above 0."""
        return self.low > 0

    @property
    def answer(self) -> str:
        """``"better"``, ``"worse"`` or ``"not enough evidence"``."""
        if self.better:
            return "better"
        return "worse" if self.high < 0 else "not enough evidence"

    def __repr__(self) -> str:
        if np.isinf(self.low):
            return (
                f"Not enough evidence: the log shows a gain of {self.gain:z.3g} over "
                "current practice, but is too small to put bounds on it."
            )
        known = self.better or self.high < 0
        words = "than" if known else "to tell it from"
        return (
            f"{self.answer.capitalize()} {words} current practice: a gain of "
            f"{self.gain:z.3g} (90% interval {self.low:z.3g} to {self.high:z.3g})."
        )


def judge(
    whole: Observed,
    policy: Integers,
    planner: Planner,
    planned: Integers,
    rng: np.random.Generator,
) -> Verdict:
    """Judge ``policy[S]``, which has -1 where it leaves practice as it is.

    Wherever it agrees with ``planned``, it is taken to have been chosen by ``planner``
    from this log, and so to share that plan's luck.
    """
    steps, start = whole.steps, _start(whole.steps)
    drops = []
    for held_out in progress(_folds(steps, rng), FOLDS):
        rest = steps.reweighted(steps.weight - held_out)
        if len(rest.pair):
            again = np.where(rest.tries.any(axis=1), planner.plan(rest).policy, -1)
            again = np.where(policy == planned, again, policy)
            promised = _gain(Observed(rest, whole.gamma), again, start)
            # The held-out rows are one part in FOLDS, so they undo that part of it.
            drops.append(FOLDS * (promised - _gain(whole, again, start)))
    plain, flattery = _gain(whole, policy, start), max(float(np.mean(drops)), 0)
    if planner.method != "cautious" or (policy != planned).any():
        # A policy may rest on pairs so thin that no fold can test them. The cautious
        # blend doubts just those, and its own plan has already been through it.
        flattery = max(flattery, plain - _blended_gain(whole, planner, policy, start))

    chances, wobble = _chances(whole, policy), np.var(drops, ddof=1) / len(drops)
    below, above = margins(whole, chances, start, planner.coordinates, float(wobble))
    return Verdict(plain - flattery, plain - flattery - below, plain + above, flattery)


def _gain(observed: Observed, policy: Integers, start: Floats) -> float:
    """The policy's value in this MLE, less that of practice."""
    values = observed.values(_chances(observed, policy), observed.rewards)
    return float(start @ (values - observed.practice_values))


def _blended_gain(
    whole: Observed, planner: Planner, policy: Integers, start: Floats
) -> float:
    """The policy's value in the cautious blend, less that of practice."""
    fit = Planner("cautious", whole.gamma, planner.coordinates).plan(whole.steps).fit
    values = []
    for chances in _chances(whole, policy), whole.complete(whole.shares):
        rewards = (chances * (fit.rewards + fit.caution)).sum(axis=1, keepdims=True)
        chain = Fit(fit.model.follow(chances), rewards, rewards)
        values.append(chain.solve(whole.gamma, np.array(True))[:, 0])
    return float(start @ (values[0] - values[1]))


def _chances(observed: Observed, policy: Integers) -> Floats:
    chosen = policy[:, None] == np.arange(observed.steps.shape[1])
    return observed.complete(np.where(policy[:, None] < 0, observed.shares, chosen))


def _start(steps: Steps) -> Floats:
    """Where the episodes began or, if the log cannot tell, where its steps were."""
    weight = steps.weight * steps.first if steps.first.any() else steps.weight
    states, actions = steps.shape
    return np.bincount(steps.pair // actions, weight, states) / weight.sum()


def _folds(steps: Steps, rng: np.random.Generator) -> Iterator[Floats]:
    """Deal the log into folds, and give the weight of each row in each."""
    episode = episodes(steps)
    if episode is None:
        yield from rng.multinomial(steps.weight.astype(int), [1 / FOLDS] * FOLDS).T
    else:
        fold = rng.permutation(episode.max() + 1)[episode] % FOLDS
        yield from (steps.weight * (fold == number) for number in range(FOLDS))
