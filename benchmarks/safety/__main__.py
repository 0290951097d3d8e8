"""Print the figures of docs/safe-planning.md. Name some parts to run only those."""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.safety import public, trial, worlds
from discreg import plan_from_log
from discreg.environments.sepsis import icu_sepsis

LOGS, PUBLIC_LOGS, VERDICTS = 40, 200, 40
METHODS = ["cautious", "learned prior", *trial.BASELINES]
CHECKS = ["low holds", "high holds", "no bounds", "said better", "falsely better"]
OWN_WORLDS = {
    "development": worlds.DEVELOPMENT,
    "set-aside": worlds.SET_ASIDE,
    "set-aside-later": worlds.SET_ASIDE_LATER,
}


def own_setting(world, logger: str, rows_per_pair: int) -> pd.DataFrame:
    practice, rng = world(logger), np.random.default_rng(rows_per_pair)
    episodes = worlds.episodes_for(practice, rows_per_pair)
    cases = [(practice, practice.log(episodes, rng)) for _ in range(LOGS)]
    name = f"{world.__name__}, {logger}, {rows_per_pair}"
    return trial.run(cases, VERDICTS).assign(setting=name)


def chicken_setting(steps: int) -> pd.DataFrame:
    practice = public.wet_chicken(steps)
    runs = practice.log(PUBLIC_LOGS, seed=steps).groupby("episode")
    cases = [
        (practice, log.assign(episode=0).reset_index(drop=True)) for _, log in runs
    ]
    return trial.run(cases, VERDICTS).assign(setting=f"Wet Chicken, {steps}")


def random_settings() -> pd.DataFrame:
    rng, tables = np.random.default_rng(0), []
    drawn = [public.random_mdp(rng) for _ in range(PUBLIC_LOGS)]
    for episodes in (10, 50, 200):
        cases = [(practice, practice.log(episodes, rng)) for practice in drawn]
        tables.append(trial.run(cases, VERDICTS).assign(setting=f"Random, {episodes}"))
    return pd.concat(tables)


def jobs(part: str) -> Iterator:
    if part == "public":
        yield delayed(random_settings)()
        yield from (delayed(chicken_setting)(n) for n in (100, 500, 2000, 5000))
        return
    for world, loggers in OWN_WORLDS[part].items():
        for logger in loggers:
            for size in worlds.ROWS_PER_PAIR:
                yield delayed(own_setting)(world, logger, size)


def worst_tenth(gains: pd.Series) -> float:
    return gains.nsmallest(len(gains) // 10).mean()


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(float_format='%.3f')}", flush=True)


def report(title: str, results: pd.DataFrame) -> None:
    gains = results.groupby("setting", sort=False)[METHODS]
    bad = (results[METHODS] < -0.02).groupby(results["setting"], sort=False).mean()
    show(f"{title}: mean gain", gains.mean().assign(below=bad["cautious"]))
    if title == "public":
        show(f"{title}: mean of the worst tenth", gains.agg(worst_tenth))
    summary = {
        "mean gain": gains.mean().clip(lower=-1).mean(),
        "worst tenth": gains.agg(worst_tenth).clip(lower=-1).mean(),
        "below -0.02": bad.mean(),
        "worst setting": gains.mean().min(),
    }
    show(f"{title}: over the settings, each floored at -1", pd.DataFrame(summary))
    checks = results.groupby("setting", sort=False)[CHECKS].mean()
    show(f"{title}: verdicts, over the settings", checks.agg(["mean", "min", "max"]))
    show("Lower ends that hold in under 90%", checks[checks["low holds"] < 0.9])


def sepsis() -> None:
    icu, rows = icu_sepsis(), []
    options = {name: {"method": name} for name in ("learned prior", "epsilon star")}
    options = {"cautious": {}, **options, "MLE": {"gamma_p": 0.99}}
    for patients in (500, 2000, 8000, 32000):
        for run in range(5):
            log = icu.log(patients, seed=[patients, run])
            for name, chosen in options.items():
                policy = plan_from_log(log, 0.99, **chosen).policy
                rows.append((patients, name, icu.survival(policy)))
    table = pd.DataFrame(rows, columns=["patients", "method", "survival"])
    show("ICU-Sepsis", table.pivot_table("survival", "method", "patients", sort=False))


if __name__ == "__main__":
    found = {}
    for part in sys.argv[1:] or ["public", *OWN_WORLDS, "sepsis"]:
        if part == "sepsis":
            sepsis()
            continue
        found[part] = pd.concat(Parallel(n_jobs=-1)(jobs(part)), ignore_index=True)
        report(part, found[part])
