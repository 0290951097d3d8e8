"""Every experiment of the paper at full size: python -m benchmarks.paper."""

from functools import partial

from joblib import Parallel, delayed

from benchmarks.measure import in_fresh_process, seconds
from discreg import reproduce
from discreg.paper import FIGURES


def two_jobs_for_each() -> None:
    for figure in FIGURES:
        reproduce(figure, n_jobs=2)


def two_at_a_time() -> None:
    # The last figure is the slowest, so it starts first.
    Parallel(n_jobs=2)(delayed(reproduce)(figure) for figure in reversed(FIGURES))


def main() -> None:
    print(f"{'reproduce, one job':32}{'seconds':>8}{'peak MB':>9}")
    total = 0.0
    for figure in FIGURES:
        elapsed, peak = in_fresh_process(partial(reproduce, figure))
        total += elapsed
        print(f"{'Figure ' + figure:32}{elapsed:8.1f}{peak:9.0f}")
    print(f"{'all':32}{total:8.1f}")
    elapsed, peak = in_fresh_process(partial(reproduce, "5b", 50_000))
    print(f"{'Figure 5b, ten times the data':32}{elapsed:8.1f}{peak:9.0f}")
    together, in_turn = seconds(two_at_a_time, two_jobs_for_each, repeats=1)
    print(f"{'all, two figures at a time':32}{together:8.1f}")
    print(f"{'all in turn, with n_jobs=2':32}{in_turn:8.1f}")


if __name__ == "__main__":
    main()
