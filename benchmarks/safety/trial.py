"""Run every method on one setting's logs, and check the default's verdicts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

import discreg
from discreg import DataSets, Episodes, methods, plan_from_log
from discreg.environments.practice import Practice
from discreg.logs import LogPlan

Case = tuple[Practice, pd.DataFrame]

BASELINES = {
    "MLE": methods.unregularized,
    "ε*": methods.state_action,
    "cross-validated": methods.cross_validated,
    "commonest": methods.commonest,
    "count penalty": lambda data: methods.count_penalty(
        data, data.episodes.reward.std()
    ),
    "SPIBB": methods.spibb,
}
# A single long run is cut into pieces of this length, so that it can be folded.
_PIECE = 20


def run(cases: Sequence[Case], verdicts: int) -> pd.DataFrame:
    """A row for each log: every method's gain and, for the first few, the verdict."""
    rows = []
    for number, (practice, log) in enumerate(cases):
        plan = plan_from_log(log, practice.gamma)
        learned = plan_from_log(log, practice.gamma, method="learned prior")
        row = {"cautious": practice.gain(plan.policy)}
        row["learned prior"] = practice.gain(learned.policy)
        data = _data_set(practice, log)
        visited = data.visits[0].any(axis=1, keepdims=True)
        for name, method in BASELINES.items():
            policy = method(data)[0]
            chances = (
                np.eye(practice.mdp.actions)[policy] if policy.ndim == 1 else policy
            )
            row[name] = practice.gain(np.where(visited, chances, practice.logger))
        rows.append(row | (_check(plan, practice, log) if number < verdicts else {}))
    return pd.DataFrame(rows)


def _data_set(practice: Practice, log: pd.DataFrame) -> DataSets:
    """The log for ``discreg.methods``, which also keep to the actions that it tried."""
    mdp = practice.mdp
    state, successor = (practice.numbers(log[name]) for name in ("state", "next_state"))
    episode = log["episode"] if log["episode"].any() else log.index // _PIECE
    steps = Episodes(episode, state, log["action"], log["reward"], successor)
    tried = steps.counts(1, mdp.states, mdp.actions)[0].any(axis=-1)
    return DataSets.from_episodes(
        steps,
        mdp.states,
        mdp.actions,
        practice.gamma,
        terminal=mdp.terminal,
        available=tried | ~tried.any(axis=1, keepdims=True),
    )


def _check(plan: LogPlan, practice: Practice, log: pd.DataFrame) -> dict[str, float]:
    """Compare the verdict with the true gain, from the log's own starting states."""
    model = practice.mdp.transitions, practice.mdp.rewards, practice.gamma
    gains = discreg.evaluate(*model, practice.chances(plan.policy))
    gains -= discreg.evaluate(*model, practice.logger)
    truth = gains[practice.numbers(log.groupby("episode")["state"].first())].mean()
    verdict = plan.verdict()
    return {
        "low holds": float(verdict.low <= truth),
        "high holds": float(truth <= verdict.high),
        "no bounds": float(np.isinf(verdict.low)),
        "said better": float(verdict.better),
        "falsely better": float(verdict.better and truth <= 0),
    }
