"""The book's running picture: River Swim's states in a row."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon, Rectangle
from matplotlib.path import Path
from numpy.typing import ArrayLike

from discreg.plots.diagram import arrow_head, write
from discreg.plots.style import COLOURS
from discreg.validation import Floats, as_finite, as_policy, as_rewards, as_transitions

_INK = COLOURS["ink"]
_WATER = "#e4f1f9"
_ACTION_COLOURS = (COLOURS["red"], COLOURS["blue"])
_ACTION_NAMES = ("left", "right")
_VALUE_COLOURS = LinearSegmentedColormap.from_list(
    "values", ["#fffbe6", "#bfe5c0", "#4db6bd", "#226fae", "#1b2a6b"]
)
_MODEL_RADIUS = 0.21
_SMALLEST_PROBABILITY = 0.005


def draw_river(
    ax: Axes,
    values: ArrayLike | None = None,
    policy: ArrayLike | None = None,
    vmin: float | None = None,
    vmax: float | None = None,
    *,
    title: str | None = None,
    decimals: int = 1,
    numbered: bool = True,
    notes: Sequence[str] | None = None,
    highlight: ArrayLike | None = None,
) -> ScalarMappable:
    """Draw the states, coloured by value, under the policy's arrows (Chapter 1).

    Parameters
    ----------
    ax : Axes
        At full width, six states need about 1.5 inches of height.
    values : (S,), optional
    policy : (S,) or (S, 2), optional
        Actions, or a mask or probabilities of actions; each one used gets an arrow.
    vmin, vmax : float, optional
        The ends of the colour scale. Fix them in an explorer.
    title : str, optional
    decimals : int
        How many to print of each value.
    numbered : bool
        Print the states' numbers beneath them.
    notes : S strings, optional
        A further line beneath the states.
    highlight : (S,) of bool, optional
        The states to put on a yellow ground.

    Returns
    -------
    ScalarMappable
        The colour scale, for ``figure.colorbar``.

    Examples
    --------
    >>> from discreg.plots import draw_river
    >>> from matplotlib.figure import Figure
    >>> scale = draw_river(Figure().subplots(), [1, 2, 4], policy=[0, 1, 1])
    >>> float(scale.norm.vmax)
    4.0
    """
    given = values if values is not None else policy
    if given is None or np.ndim(given) == 0 or np.size(given) == 0:
        raise ValueError("Give values or policy, with one entry for each state.")
    states = np.shape(given)[0]
    scale = ScalarMappable(Normalize(vmin, vmax), _VALUE_COLOURS)
    fills, labels = np.ones((states, 4)), [""] * states
    if values is not None:
        values = as_finite(values, "values", ("state",))
        if values.ndim != 1:
            raise ValueError(f"values has shape {values.shape}; use ({states},).")
        fills = scale.to_rgba(values)
        labels = [f"{value:z.{decimals}f}".replace("-", "−") for value in values]
    _draw_water(ax, states, half_width=0.25)
    size = min(0.2, 0.9 / max(1, *map(len, labels)))
    for state, (fill, label) in enumerate(zip(fills, labels, strict=True)):
        ax.add_artist(Circle((state, 0), 0.34, fc=fill, ec=_INK, lw=1, zorder=2))
        is_dark = fill[:3] @ [0.3, 0.59, 0.11] < 0.52
        write(ax, state, 0, label, size, "white" if is_dark else _INK)
        if numbered:
            write(ax, state, -0.49, str(state), 0.17, "#5b6772")
    if policy is not None:
        for state, action in np.argwhere(_actions_used(policy, states)):
            _draw_policy_arrow(ax, state, action)
    bottom, top = -0.62 if numbered else -0.38, 0.38 if policy is None else 0.66
    if notes is not None:
        for state, note in enumerate(_one_each(notes, "notes", states)):
            write(ax, state, bottom - 0.12, str(note), 0.18, _INK)
        bottom -= 0.26
    if highlight is not None:
        for x in np.flatnonzero(_one_each(highlight, "highlight", states)).tolist():
            corner, height = (x - 0.43, bottom), top - bottom - 0.03
            ax.add_artist(Rectangle(corner, 0.86, height, fc="#fde9a8", zorder=0))
    _frame(ax, states, bottom, top)
    if title is not None:
        # Without y, Matplotlib would measure ticks that are not shown: a fifth slower.
        ax.set_title(title, pad=3, y=1)
    return scale


def draw_river_model(ax: Axes, transitions: ArrayLike, rewards: ArrayLike) -> None:
    """Draw a two-action model as arrows with probabilities (the paper's Figure 3).

    Swimming right is above the states, and drifting left below. Probabilities under
    0.005 and rewards of 0 are left out. Six states fit a figure of 6.4 by 2.6 inches.

    Parameters
    ----------
    ax : Axes
    transitions : (S, 2, S)
        Rows may sum to less than 1.
    rewards : (S, 2)
    """
    model = as_transitions(transitions, allow_termination=True)
    payoff = as_rewards(rewards, model)
    if model.ndim != 3 or payoff.shape != (len(model), 2):
        raise ValueError(
            f"transitions has shape {model.shape} and rewards {payoff.shape}; draw one "
            "model with two actions, with shapes (S, 2, S) and (S, 2)."
        )
    states = len(model)
    _draw_water(ax, states, half_width=0.15)
    for x in range(states):
        ax.add_artist(Circle((x, 0), _MODEL_RADIUS, fc="white", ec=_INK, zorder=2))
        write(ax, x, 0, str(x), 0.2, _INK)
    for action, side in enumerate((-1, 1)):
        colour, reach = _ACTION_COLOURS[action], 0.72
        for state, successor in np.argwhere(model[:, action] >= _SMALLEST_PROBABILITY):
            curve = _transition_curve(state, successor, side)
            _draw_transition(ax, curve, model[state, action, successor], action)
            reach = max(reach, abs(_midpoint(curve)[1]) + 0.1)
        for state in np.flatnonzero(payoff[:, action]).tolist():
            text = f"reward {payoff[state, action]:.3g}"
            write(ax, state, side * (reach + 0.14), text, 0.14, _INK, "#fdf0cd")
        name = f"action {action}: {_ACTION_NAMES[action]}"
        write(ax, (states - 1) / 2, side * (reach + 0.36), name, 0.17, colour)
        ax.update_datalim([(0, side * (reach + 0.5))])
    _frame(ax, states, *ax.dataLim.intervaly)


def _one_each(entries: ArrayLike, name: str, states: int) -> np.ndarray:
    if np.shape(entries) != (states,):
        raise ValueError(f"{name} has shape {np.shape(entries)}; use ({states},).")
    return np.asarray(entries)


def _frame(ax: Axes, states: int, bottom: float, top: float) -> None:
    ax.set(xlim=(-0.56, states - 0.44), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()


def _draw_water(ax: Axes, states: int, half_width: float) -> None:
    corner, rounded = (-0.55, -half_width), f"round,pad=0,rounding_size={half_width}"
    ax.add_artist(
        FancyBboxPatch(corner, states + 0.1, 2 * half_width, rounded, fc=_WATER, lw=0)
    )


def _actions_used(policy: ArrayLike, states: int) -> Floats:
    if np.shape(policy) == (states, 2):
        return as_finite(policy, "policy")
    if np.ndim(policy) != 1:
        raise ValueError(
            f"policy has shape {np.shape(policy)}; use ({states},) or ({states}, 2)."
        )
    return np.eye(2)[as_policy(policy, states, 2, "policy")]


def _draw_policy_arrow(ax: Axes, state: int, action: int) -> None:
    # Each tail ends inside the other head, so that a tie reads as one double arrow.
    upper = np.array([(-0.2, 0.036), (0.08, 0.036), (0.08, 0.11), (0.27, 0)])
    outline = np.vstack([upper, upper[-2::-1] * (1, -1)]) * (2 * action - 1, 1)
    centre = np.array([state, 0.52])
    ax.add_artist(Polygon(outline + centre, fc=_ACTION_COLOURS[action], lw=0))


def _transition_curve(state: int, successor: int, side: int) -> Floats:
    """The four control points of a Bézier curve, on one side of the river."""
    step = successor - state
    if step == 0:
        points = [(-0.07, 0.2), (-0.3, 0.7), (0.3, 0.7), (0.07, 0.2)]
    else:
        # Moves against the action's direction run lower, so the two never overlap.
        is_intended = step * side > 0
        start, rise = ((0.15, 0.16), 0.42) if is_intended else ((0.21, 0.05), 0.13)
        rise += (abs(step) - 1) * 0.3 + (abs(step) > 1) * (0.4 if is_intended else 0.85)
        out = [start, (start[0] + 0.17, rise)]
        points = [*out, *((abs(step) - x, y) for x, y in reversed(out))]
    return np.array(points) * (np.sign(step) or side, side) + (state, 0)


def _midpoint(curve: Floats) -> Floats:
    return np.array([1, 3, 3, 1]) @ curve / 8


def _draw_transition(ax: Axes, curve: Floats, probability: float, action: int) -> None:
    colour = _ACTION_COLOURS[action]
    tip, along = curve[3], curve[3] - curve[2]
    along = 0.09 * along / np.hypot(*along)
    shaft = Path([*curve[:3], tip - 0.8 * along], [Path.MOVETO, *[Path.CURVE4] * 3])
    ax.add_artist(PathPatch(shaft, fill=False, ec=colour, lw=0.8 + 1.6 * probability))
    ax.add_artist(arrow_head(tip, along, colour))
    x, y = _midpoint(curve)
    text = f"{round(probability, 2):g}"
    if abs(y) < _MODEL_RADIUS:
        write(ax, x, y - np.sign(y) * 0.11, text, 0.135, _INK)
    else:
        write(ax, x, y + np.sign(y) * 0.1, text, 0.135, _INK)
