"""What an entry of the catalogue says about a method, and the one way that it is called.

Functions are given by import path, so checking a config loads no numerical library, and a job
loads and depends on only the methods that it runs.
"""

import inspect
import math
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from twoarm.catalogue.estimands import MEAN_DIFFERENCE, Estimand
from twoarm.catalogue.options import PRIOR_OPTIONS, as_prior

#: One sample counts as pairs, whose second member is the value that it is compared with.
Design: TypeAlias = Literal["independent", "paired"]
#: Methods for continuous outcomes also take a ratio scale, on the logs of its values.
Outcome: TypeAlias = Literal["continuous", "ratio", "binary"]
#: That the groups differ, or that they are equivalent or alike.
Verdict: TypeAlias = Literal["difference", "null"]
ESTIMATE = ("estimate", "low", "high")


class Kind(NamedTuple):
    """A kind of result, and how it becomes a verdict."""

    #: The numbers that the verdict needs. A study stores them for each replicate.
    fields: tuple[str, ...]
    #: The option that they are judged by.
    criterion: str
    #: The verdicts that it can give, each with its name in a sentence.
    verdicts: dict[Verdict, str]
    section: str


P_VALUE = Kind(("statistic", "pvalue"), "alpha", {"difference": "a significant result"}, "Tests")
EQUIVALENCE = Kind(("pvalue", "pvalue_difference"), "alpha", {"null": "equivalence"}, "Tests")
EFFECT_SIZE = Kind(
    ESTIMATE, "alpha", {"difference": "an interval that excludes no effect"}, "Effect sizes"
)
BAYES_FACTOR = Kind(
    ("log_bf10",),
    "threshold",
    {"difference": "evidence for H1", "null": "evidence for H0"},
    "Bayesian methods",
)
HDI_WITH_ROPE = Kind(
    ESTIMATE,
    "rope",
    {"difference": "a credible difference", "null": "equivalence"},
    "Bayesian methods",
)
#: A verdict from the posterior probability of the effect's sign. Only studies give one.
DIRECTION = Kind(
    ("prob_positive",), "probability", {"difference": "a probable direction"}, "Bayesian methods"
)
#: In the order of a report.
KINDS = (P_VALUE, EQUIVALENCE, EFFECT_SIZE, BAYES_FACTOR, HDI_WITH_ROPE)


class Samples(NamedTuple):
    """One data set, or a batch of them, as the methods take it."""

    x: Any
    y: Any
    paired: bool = False
    #: By name, the values that go with x and those that go with y.
    covariates: Mapping[str, tuple[Any, Any]] | None = None
    #: In a crossover, which pairs got x in the first period.
    x_first: Any = None

    def singly(self) -> dict[str, "Samples"]:
        """Each group under its name, or the differences of pairs under none."""
        if self.paired or self.y is None:
            return {"": self}
        return {"x": Samples(self.x, None), "y": Samples(self.y, None)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Method:
    """A method, with all that `compare`, studies and `plan` know of it."""

    name: str
    #: As it stands in a sentence, without an article.
    title: str
    #: `function(x, y, **fixed, **options)` takes a batch.
    function: str
    kind: Kind
    estimand: Estimand
    source: str
    #: What it uses of the data. A test is reported with the effect sizes that use the same.
    uses: Literal["means", "ranks", "values", "counts"] = "values"
    outcome: Outcome = "continuous"
    #: The estimand of its verdict under each value of `units` that changes it.
    in_units: Mapping[str, Estimand] = field(default_factory=dict)
    #: Whether it takes covariates, and the periods of a crossover.
    adjusts: bool = False
    #: Whether it lets the groups' variances differ, where no option decides that.
    unequal_variances: bool = False
    #: It takes pairs if `paired` is one of these, and nothing else if `pairs_only`.
    options: tuple[str, ...] = ("alternative",)
    pairs_only: bool = False
    #: The options whose default for this method is not the usual one.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    #: Whether `function(sample)` takes each group alone, or the differences of pairs.
    per_sample: bool = False
    #: Whether it needs the means and SDs, so that t alone is not enough.
    needs_units: bool = False
    #: `objection(data_set)` says why `compare` should leave it out for these data, or gives None.
    objection: str | None = None
    #: `power(d, n_x, n_y, **options)` gives the probability of each verdict for normal data. For
    #: a binary outcome, the two rates stand in place of d.
    power: str | None = None

    #: Whether `compare` runs it unasked, provided that any option in `needs` is given.
    routine: bool = False
    needs: tuple[str, ...] = ()
    #: Its key in a comparison's results, and its name in a plan, where those are not `name`.
    reported_as: str | None = None
    planned_as: str | None = None
    #: The symbol of its statistic or estimate in APA style, as HTML.
    symbol: str = "<i>t</i>"

    #: What a study stores, where that is not just the fields of its kind.
    stores: tuple[str, ...] = ()
    #: Rough CPU seconds for a data set, and for each value in it.
    cost: tuple[float, float] = (1e-6, 2e-8)
    #: The numbers of values that it takes.
    fewest: int = 2
    most_in_group: float = math.inf
    most_in_all: float = math.inf

    @property
    def key(self) -> str:
        return self.reported_as or self.name

    @property
    def designs(self) -> tuple[Design, ...]:
        if self.pairs_only:
            return ("paired",)
        return ("independent", "paired") if "paired" in self.options else ("independent",)

    @property
    def fields(self) -> tuple[str, ...]:
        """The numbers that a study stores."""
        return self.stores or self.kind.fields

    def estimand_in(self, units: str | None) -> Estimand:
        return self.in_units.get(units or "raw", self.estimand)

    def phrase(self, article: str = "the") -> str:
        """The title after an article, unless it is a name such as TOST or Welch's t test."""
        if "'s " in self.title or self.title.split()[0].isupper():
            return self.title
        is_vowel = article == "a" and self.title[0] in "aeiou"
        return f"{article}{'n' * is_vowel} {self.title}"

    def keywords(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The function's arguments, from those of `settings` that are its options."""
        keywords = {name: settings[name] for name in self.options if name in settings}
        if "prior" in keywords:
            keywords["prior"] = as_prior(*(keywords.pop(name) for name in PRIOR_OPTIONS))
        if self.kind == EFFECT_SIZE:
            keywords["level"] = 1 - keywords.pop("alpha")
        # The first comes with the data, and the second is applied to the result.
        for name in ("paired", "null_interval"):
            keywords.pop(name, None)
        return {**self.fixed, **keywords}

    def run(self, samples: Samples, settings: Mapping[str, Any], **further: Any) -> Any:
        """The method's result. Any `further` keywords are passed on if the function has them."""
        function, parameters = load(self.function)
        if self.per_sample:
            from twoarm.methods.frequentist.normality import varying_differences

            x, y = samples.x, samples.y
            return function(varying_differences(x, y) if samples.paired else x)
        further = {name: value for name, value in further.items() if name in parameters}
        if samples.paired and "paired" in parameters:
            further["paired"] = True
        for name in ("covariates", "x_first"):
            if self.adjusts and getattr(samples, name) is not None:
                further[name] = getattr(samples, name)
        return function(samples.x, samples.y, **self.keywords(settings) | further)


def own_method(
    path: str, returns: str = "pvalue", estimates: bool = False, seconds: float = 3e-4
) -> Method:
    """The entry for a user's own test, which is called on one data set at a time."""
    return Method(
        name=path,
        title=f"function {path}",
        function=path,
        kind=P_VALUE if returns == "pvalue" else BAYES_FACTOR,
        estimand=MEAN_DIFFERENCE,
        source="",
        options=(),
        stores=(returns, *ESTIMATE) if estimates else (returns,),
        cost=(seconds, 0.0),
    )


@cache
def load(path: str) -> tuple[Callable[..., Any], frozenset[str]]:
    """A function of the library, and the names of its parameters."""
    function = pkgutil.resolve_name(path)
    return function, frozenset(inspect.signature(function).parameters)
