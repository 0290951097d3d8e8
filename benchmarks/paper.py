"""Every experiment of the paper at full size: python -m benchmarks.paper."""

from functools import partial

from benchmarks.measure import in_fresh_process
from discreg import reproduce
from discreg.paper import FIGURES


def every_figure_on_two_cores() -> None:
    for figure in FIGURES:
        reproduce(figure, n_jobs=2)


def main() -> None:
    print(f"{'reproduce, one job':32}{'seconds':>8}{'peak MB':>9}")
    total = 0.0
    for figure in FIGURES:
        elapsed, peak = in_fresh_process(partial(reproduce, figure))
        total += elapsed
        print(f"{'Figure ' + figure:32}{elapsed:8.1f}{peak:9.0f}")
    print(f"{'all':32}{total:8.1f}")
    elapsed, _ = in_fresh_process(every_figure_on_two_cores)
    print(f"{'all in one process, two jobs':32}{elapsed:8.1f}")
    elapsed, peak = in_fresh_process(partial(reproduce, "5b", 50_000))
    print(f"{'Figure 5b, ten times the data':32}{elapsed:8.1f}{peak:9.0f}")


if __name__ == "__main__":
    main()
