"""A plan's probabilities from the study engine: each size is one cell of a small study."""

import math
from typing import Any

import numpy as np

from twoarm.catalogue.entry import HDI_WITH_ROPE
from twoarm.planning.exact import formula
from twoarm.planning.outcomes import Look, Outcomes
from twoarm.planning.question import Question
from twoarm.planning.scales import CorrelationScale, RateScale
from twoarm.planning.stand_in import stand_in
from twoarm.study.config.study import load_study
from twoarm.study.decisions import Decisions, decide
from twoarm.study.design import Settings
from twoarm.study.simulate import simulate_cell

#: The shapes that data can have, as a study's config names them.
DISTRIBUTIONS: dict[str, Settings] = {
    "normal": {"distribution": "norm"},
    "heavy-tailed": {"distribution": "t", "df": 3},
    "skewed": {"distribution": "expon"},
}


def simulated_outcomes(question: Question, n_x: int, replicates: int) -> Outcomes:
    """The outcomes at one size, which with `looks` is the last."""
    sizes, (decided,) = _decisions(question, n_x, replicates)
    numbers: Settings = {name: float(getattr(decided, name).mean()) for name in question.verdicts}
    if question.looks:
        reached = getattr(decided, question.verdicts[0])
        numbers["looks"] = tuple(
            Look(size, question.n_y(size), float(here @ reached), float(here @ decided.futile))
            for size in sizes
            for here in [(decided.n_x == size) / replicates]
        )
        numbers["mean_n_x"] = float(decided.n_x.mean())
        numbers["mean_n_x_mcse"] = float(decided.n_x.std(ddof=1)) / math.sqrt(replicates)
    return Outcomes.of(
        question, n_x, replicates=replicates, failed=int(decided.failed.sum()), **numbers
    )


def controlled_outcomes(question: Question, n_x: int, replicates: int) -> Outcomes:
    """The same for normal data and one look, with a t method as a control variate.

    Its probabilities are exact, so only the few data sets on which the two disagree add error.
    """
    control = stand_in(question, "difference")
    _, both = _decisions(question, n_x, replicates, control)
    exact = formula(control, [n_x])[:, 0]
    gains: Settings = {
        name: getattr(both[0], name).astype(float) - getattr(both[1], name)
        for name in question.verdicts
    }
    numbers: Settings = {
        name: float(np.clip(chance + gain.mean(), 0, 1))
        for (name, gain), chance in zip(gains.items(), exact, strict=False)
    }
    gains["undecided"] = np.sum(list(gains.values()), axis=0)
    # One more disagreement is counted, so that seeing none does not claim an error of zero.
    errors = {
        name: math.sqrt((gain.var() + 1 / replicates) / replicates) for name, gain in gains.items()
    }
    numbers |= {"control": control.entry.phrase(), "failed": int(both[0].failed.sum())}
    return Outcomes.of(question, n_x, replicates=replicates, errors=errors, **numbers)


def outcomes_by_look(question: Question, n_x: int, replicates: int) -> list[Outcomes]:
    """With `look_every`, the outcomes with each look as the last. One run shows them all."""
    sizes, (decided,) = _decisions(question, n_x, replicates)
    stop, looks = np.searchsorted(sizes, decided.n_x), np.array(sizes, float)

    def by_look(weights: Any) -> Any:
        return np.bincount(stop, weights, len(sizes)).cumsum()

    going_on = replicates - by_look(None)
    mean, square = (
        (by_look(looks[stop] ** power) + going_on * looks**power) / replicates for power in (1, 2)
    )
    columns: Settings = {
        name: by_look(getattr(decided, name)) / replicates for name in question.verdicts
    }
    columns["failed"] = by_look(decided.failed).astype(int)
    columns["mean_n_x"] = mean
    columns["mean_n_x_mcse"] = np.sqrt((square - mean**2).clip(0) / (replicates - 1))
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [
        Outcomes.of(question, size, replicates=replicates, **dict(zip(columns, row, strict=True)))
        for size, row in zip(sizes, rows, strict=True)
    ]


def _decisions(
    question: Question, n_x: int, replicates: int, *others: Question
) -> tuple[list[int], list[Decisions]]:
    """The sizes of x at the looks, and what each question's test decides on the same data."""
    study = load_study(
        {
            "seed": int(question.seed),
            "replicates": int(replicates),
            "sizes": [[n_x, question.n_y(n_x) or n_x]],
            "scenarios": [{"name": "plan", **_scenario(question)}],
            "procedures": [
                {"name": f"test{number}", **_procedure(each)}
                for number, each in enumerate([question, *others])
            ],
        }
    )
    (cell,) = study.cells
    batches = [
        [decide(variant, cell, columns) for variant in study.variants]
        for columns in simulate_cell(study, cell)
    ]
    return list(study.variants[0].looks_in(cell)), [
        Decisions(*map(np.concatenate, zip(*parts, strict=True)))
        for parts in zip(*batches, strict=True)
    ]


def _scenario(question: Question) -> Settings:
    scale = question.scale
    if isinstance(scale, RateScale):
        x, y = ({"distribution": "bernoulli", "p": rate} for rate in scale.rates)
        pairs = {"paired": True, "discordant": question.discordant} if question.paired else {}
        return {"x": x, "y": y, **pairs}
    shape = DISTRIBUTIONS[question.distribution] | {"standardise": True}
    if isinstance(scale, CorrelationScale):
        return {"x": shape, "y": shape, "paired": True, "correlation": scale.distance}
    # Ratios are drawn as their logs, unless the method takes those itself.
    takes_logs = question.entry.outcome == "ratio"
    shift = scale.distance if scale.is_shift else question.effect or 0.0

    def group(loc: float, sd: float) -> Settings:
        if takes_logs:
            return {"distribution": "lognorm", "s": sd, "scale": math.exp(loc)}
        return shape | {"loc": loc, "scale": sd}

    scenario: Settings
    if not question.paired:
        # The two variances average to the stated one.
        sd_ratio = question.sd_ratio or 1.0
        sd_y = scale.sd * math.sqrt(2 / (1 + sd_ratio**2))
        scenario = {"x": group(shift, sd_ratio * sd_y), "y": group(0.0, sd_y)}
    elif question.design == "crossover" or takes_logs:
        sd = scale.sd / math.sqrt(2)
        scenario = {"x": group(shift, sd), "y": group(0.0, sd), "paired": True, "correlation": 0}
    else:
        scenario = {"x": group(shift, scale.sd)}
    if question.design == "crossover":
        scenario |= {"period_ratio": 1} if takes_logs else {"period_effect": 0}
    if question.adjusts:
        scenario["baseline_correlation"] = question.baseline_correlation
    if question.effect_sd:
        scenario["effect"] = {"distribution": "norm", "scale": question.effect_sd}
    return scenario


def _procedure(question: Question) -> Settings:
    entry, procedure = question.entry, question.method_settings()
    from_design = {"paired": question.paired, "equal_var": not question.separates_variances}
    procedure |= {name: value for name, value in from_design.items() if name in entry.options}
    if region := question.scale.region:
        del procedure["bounds"]
        ends = {
            k: end for k, end in zip(("low", "high"), region, strict=True) if math.isfinite(end)
        }
        if entry.kind == HDI_WITH_ROPE:
            procedure |= {"rope": ends, "units": "raw" if question.sd or question.cv else "d"}
        else:
            procedure["bounds"] = ends
    if question.looks:
        procedure["looks"] = list(question.looks)
    if question.look_every:
        # A rule that is stated in full lets the engine keep only the look that stops.
        procedure.setdefault("null_threshold", question.threshold)
    if question.adjusts:
        procedure["use_baseline"] = "adjust"
    if question.design == "crossover":
        procedure["crossover"] = True
    return {"test": entry.name, **procedure}
