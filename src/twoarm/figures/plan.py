"""A plan's curves."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from twoarm.figures.style import BLUE, GREY, INK, ORANGE, PAGE_WIDTH, new_figure, styled
from twoarm.methods.core.rates import rate_interval
from twoarm.planning import wording
from twoarm.planning.outcomes import Outcomes
from twoarm.planning.result import Plan

LINES = {"difference": (BLUE, "-"), "null": (ORANGE, "--"), "undecided": (GREY, ":")}


@styled
def plan_figure(plan: Plan) -> Figure:
    """The probability of each verdict by size, with a panel for each truth.

    A group sequential plan has the assumed truth, its mean sizes and its bounds.

    Parameters
    ----------
    plan : Plan
        As `plan` gives it. If it is simulated, the bands are 95% intervals.

    Returns
    -------
    matplotlib.figure.Figure

    References
    ----------
    Schönbrodt and Wagenmakers (2018), Psychonomic Bulletin & Review 25, 128-142.

    Examples
    --------
    >>> import twoarm as ta
    >>> ta.plan_figure(ta.plan("t", effect=0.5)).axes[0].get_xlabel()
    'Size of each group'
    """
    question, has_looks = plan.question, bool(plan.boundaries)
    panels = 3 if has_looks else len(plan.curves)
    width = PAGE_WIDTH if panels > 1 else 0.65 * PAGE_WIDTH
    figure = new_figure(width, 3.3)
    axes = figure.subplots(1, panels, sharey=not has_looks, squeeze=False)[0]
    for ax, curve in zip(axes, plan.curves[:1] if has_looks else plan.curves, strict=False):
        _draw_curve(ax, plan, curve)
        ax.set_title(_wrapped(f"If {curve[0].truth}", width / panels))
    if has_looks:
        _draw_mean_sizes(axes[1], plan)
        _draw_bounds(axes[2], plan)
    first = axes[0]
    if plan.target is not None:
        first.axhline(plan.target, color=INK, linewidth=0.6, zorder=1.9)
    first.plot(plan.n_x, plan.probability, "o", color=INK, markersize=5, clip_on=False)
    size = f"{plan.n_x:,}" + ("" if plan.n_y is None else f" + {plan.n_y:,}")
    figure.suptitle(_wrapped(f"{plan.method}: {plan.probability:.3f} at n = {size}", width))
    if len(question.verdicts) == 1:
        first.set_ylabel(textwrap.fill(f"Probability of {question.word(plan.goal)}", 36))
    else:
        first.set_ylabel("Probability")
        figure.legend(*first.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _wrapped(title: str, inches: float) -> str:
    return textwrap.fill(title, int(12.5 * inches))


def _draw_curve(ax: Axes, plan: Plan, curve: list[Outcomes]) -> None:
    question, sizes = plan.question, [point.n_x for point in curve]
    labels: dict[str, str] = {name: wording.heading(question, name) for name in question.verdicts}
    if len(labels) == 2:
        labels["undecided"] = "undecided"
    for name, label in labels.items():
        colour, line = LINES[name]
        values = [getattr(point, name) for point in curve]
        marker = "." if question.replicates and len(curve) < 20 else None
        ax.plot(sizes, values, line, color=colour, marker=marker, label=label)
        if question.replicates:
            band = [rate_interval(getattr(p, name), p.mcse(name), p.replicates or 1) for p in curve]
            ax.fill_between(sizes, *np.transpose(band), color=colour, alpha=0.25, lw=0)
    ax.axvline(plan.n_x, color=INK, linewidth=0.6, zorder=1.9)
    ax.set_ylim(-0.01, 1.01)
    _size_axis(ax, plan, "" if plan.mean_n_x is None else "largest ")


def _draw_mean_sizes(ax: Axes, plan: Plan) -> None:
    lines = [("assumed effect", BLUE, "-"), ("no effect", GREY, "--")]
    for curve, (label, colour, line) in zip(plan.curves, lines, strict=False):
        sizes, means = np.transpose([(point.n_x, point.mean_n_x or 0) for point in curve])
        ax.plot(sizes, means, line, color=colour, label=label)
    ax.axvline(plan.n_x, color=INK, linewidth=0.6, zorder=1.9)
    ax.set(title="Size on stopping", ylabel="Mean size", ylim=(0, None))
    ax.legend(loc="upper left", frameon=True, edgecolor="none", framealpha=1)
    _size_axis(ax, plan, "largest ")


def _draw_bounds(ax: Axes, plan: Plan) -> None:
    question = plan.question
    sizes, z = np.transpose([(row["n_x"], row["z"]) for row in plan.boundaries])
    sign = -1 if question.alternative == "less" else 1
    ax.plot(sizes, z, "o-", color=BLUE, label="reject")
    if question.futility is not None:
        limits = sign * np.array(question.futility_limits)
        ax.plot(sizes[:-1], limits, "s--", color=ORANGE, label="futility")
        ax.legend()
    ax.axhline(0, color=GREY, linewidth=0.6)
    is_two_sided = question.alternative == "two-sided" and not question.bounds
    ax.set(title="Bounds at each look", ylabel="|z|" if is_two_sided else "z")
    _size_axis(ax, plan, "")


def _size_axis(ax: Axes, plan: Plan, qualifier: str) -> None:
    question = plan.question
    unit = "number of pairs" if question.design == "paired" else "number of subjects"
    if not question.paired:
        unit = "size of each group" if question.ratio == 1 else "size of x"
    ax.set(xlabel=(qualifier + unit).capitalize(), xlim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.grid(axis="y")
