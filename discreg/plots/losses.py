"""Loss against ε or the amount of data: the plots that comparisons end in."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING, cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from discreg.plots.display import new_figure
from discreg.plots.style import Styles, method_styles, styled

if TYPE_CHECKING:
    import pandas as pd

_XLABEL = "Regularization weight ε"
_LEGEND_ROW_INCHES = 0.25
# More bands than this across a panel blur into one, so each becomes an error bar.
_MAX_LEVEL_BANDS = 2


def plot_losses(
    table: pd.DataFrame,
    ax: Axes | None = None,
    ylabel: str = "Mean loss",
    note: str | None = None,
) -> Figure:
    """Draw each method's loss against ε, with two standard errors either side.

    Parameters
    ----------
    table : DataFrame
        The columns ``method, epsilon, loss, stderr``. A row whose ε is NaN is a level
        line. A ``panel`` column gives one panel for each of its values. So does each
        other swept parameter: a column between ``epsilon`` and ``loss`` that is filled
        only where ε is NaN.
    ax : Axes, optional
        Draw here, not on a new figure. The legend goes below the figure's axes, and
        lists the labelled curves of them all.
    ylabel : str
    note : str, optional
        A line above the legend, to say what the bands are.

    Examples
    --------
    >>> import pandas as pd
    >>> from discreg.plots import plot_losses
    >>> rows = [("discount", 0, 3, 0.1), ("discount", 0.5, 2, 0.1)]
    >>> table = pd.DataFrame(rows, columns=["method", "epsilon", "loss", "stderr"])
    >>> plot_losses(table).axes[0].get_ylabel()
    'Mean loss'
    """
    _check(table, ["method", "epsilon", "loss", "stderr"])
    panels = _panels(table)
    if ax is not None and len(panels) > 1:
        raise ValueError(f"table has {len(panels)} panels; leave out ax to draw them.")
    styles = method_styles(table["method"].astype(str))
    with styled():
        alt = _describe(f"{ylabel} against the regularization weight", styles)
        axes = _new_axes(alt, len(panels), len(styles), note) if ax is None else [ax]
        figure = cast(Figure, axes[0].figure.figure)
        for index, (title, x, rows) in enumerate(panels):
            _draw_panel(axes[index], rows, [x, "loss", "stderr"], styles)
            if title != "":
                axes[index].set_title(title)
            axes[index].set_ylabel(ylabel if index % 2 == 0 else "")
            if ax is None and rows[x].isna().all():
                axes[index].set_xticks([])
            elif [x] != [below for _, below, _ in panels[index + 2 : index + 3]]:
                axes[index].set_xlabel(_XLABEL if x == "epsilon" else x)
        _add_legend(figure, axes[-1] if len(axes) > len(panels) else None, note)
    return figure


def plot_sizes(
    summary: pd.DataFrame, xlabel: str = "Size of a data set", note: str | None = None
) -> Figure:
    """Draw the mean loss, and the mean of the worst tenth, against the amount of data.

    Parameters
    ----------
    summary : DataFrame
        As from :meth:`discreg.BySize.summary`.
    xlabel : str
    note : str, optional
        As for :func:`~discreg.plots.plot_losses`.
    """
    panels = {
        "Mean": ["size", "loss", "stderr"],
        "Mean of the worst tenth": ["size", "worst_tenth", "worst_stderr"],
    }
    _check(summary, ["method", "size", "loss", "stderr", "worst_tenth", "worst_stderr"])
    styles = method_styles(summary["method"].astype(str))
    with styled():
        alt = _describe("Mean and worst losses against the amount of data", styles)
        axes = _new_axes(alt, len(panels), len(styles), note)
        for ax, (title, columns) in zip(axes, panels.items(), strict=True):
            _draw_panel(ax, summary, columns, styles)
            ax.set(title=title, xlabel=xlabel)
        axes[0].set_ylabel("Loss")
        figure = cast(Figure, axes[0].figure)
        _add_legend(figure, None, note)
    return figure


def _check(table: pd.DataFrame, columns: list[str]) -> None:
    if table.empty or not set(columns) <= set(table.columns):
        raise ValueError(
            f"table has {len(table)} rows and the columns {list(table.columns)}; it "
            f"needs at least one row and the columns {columns}."
        )


def _panels(table: pd.DataFrame) -> list[tuple[str, str, pd.DataFrame]]:
    """Each panel's title, parameter and rows. Level lines are in all of a title's."""
    between = table.loc[:, "epsilon":"loss"].select_dtypes("number").columns[1:-1]
    others = [x for x in between if table.loc[table["epsilon"].notna(), x].isna().all()]
    groups = table.groupby("panel", sort=False) if "panel" in table else [("", table)]
    panels = []
    for title, rows in groups:
        swept = [x for x in ["epsilon", *others] if rows[x].notna().any()]
        level = rows[swept].isna().all(axis=1)
        for x in swept or ["epsilon"]:
            panels.append((str(title), x, rows[rows[x].notna() | level]))
    return panels


def _new_axes(alt: str, panels: int, methods: int, note: str | None) -> list[Axes]:
    # More than two panels abreast could not be read on a phone.
    rows, columns = math.ceil(panels / 2), min(panels, 2)
    height = 3.3 if panels == 1 else 0.3 + 2.4 * rows
    if rows * columns == panels:
        height += _LEGEND_ROW_INCHES * (math.ceil(methods / 2) + bool(note))
    figure = new_figure(alt, (6.4, height))
    return list(figure.subplots(rows, columns, squeeze=False).flat)


def _describe(what: str, styles: Styles) -> str:
    return f"{what} for: {'; '.join(style['label'] for style in styles.values())}."


def _draw_panel(
    ax: Axes, table: pd.DataFrame, columns: list[str], styles: Styles
) -> None:
    """Draw the columns x, loss and stderr: a level line where x is NaN."""
    across = table[columns[0]]
    levels = int(across.isna().sum())
    places = ((index + 0.7) / (levels + 0.4) for index in range(levels))
    for name, rows in table.groupby("method", sort=False):
        style = dict(styles[str(name)])
        band = {"color": style["color"], "alpha": 0.16, "linewidth": 0}
        level = rows[columns[0]].isna()
        if not level.all():
            curve = rows.loc[~level, columns].sort_values(columns[0])
            x, loss, stderr = curve.to_numpy(float).T
            # Hollow squares leave a coinciding curve visible beneath them.
            if style["marker"] == "s":
                style.update(fillstyle="none", markersize=7)
            ax.plot(x, loss, **style)
            ax.fill_between(x, loss - 2 * stderr, loss + 2 * stderr, **band)
        for loss, stderr in rows.loc[level, columns[1:]].to_numpy():
            ax.axhline(loss, **style).set_marker("")
            low, high = loss - 2 * stderr, loss + 2 * stderr
            if levels <= _MAX_LEVEL_BANDS:
                ax.axhspan(low, high, **band)
                continue
            along = ax.get_yaxis_transform()
            ax.vlines(next(places), low, high, style["color"], lw=2, transform=along)
            ax.update_datalim([(0, low), (0, high)], updatex=False)
    ax.autoscale_view()
    if columns[0] != "epsilon" and across.max() >= 10 * across.min() > 0:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,g}")
        ax.xaxis.set_minor_formatter("")
        if across.nunique() <= 5:
            ax.set_xticks(across.dropna().unique())


def _add_legend(figure: Figure, spare: Axes | None, note: str | None) -> None:
    entries: dict[str, Artist] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= zip(labels, handles, strict=True)
    handles, labels = list(entries.values()), list(entries)
    if spare is not None:
        spare.set_axis_off()
        title = note and textwrap.fill(note, 32)
        spare.legend(handles, labels, loc="center", title=title, title_fontsize=10)
        return
    figure.legends.clear()
    longest = max(map(len, labels), default=0)
    columns = 3 if longest <= 17 and len(labels) != 4 else 2
    figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=columns,
        title=note,
        title_fontsize=10,
    )
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("constrained")
