"""One of a procedure's tests, and the statistic that it becomes at given settings."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from twoarm.catalogue.entry import ESTIMATE, Method, own_method
from twoarm.catalogue.methods import METHODS
from twoarm.catalogue.posterior_rules import POSTERIOR_RULES
from twoarm.study.config.distributions import Files
from twoarm.study.config.settings import DEFAULTS
from twoarm.study.design import ESTIMANDS, LOCATION, PlugIn, Settings, Statistic
from twoarm.study.plugins import find_plug_in

if TYPE_CHECKING:
    from twoarm.study.config.procedures import ProcedureConfig

_R_CALLER = "twoarm.study.own.r_functions:call_r"


class Part(NamedTuple):
    test: str
    method: Method
    plug_in: PlugIn | None
    #: The settings that its function takes.
    options: tuple[str, ...]
    #: The settings that change how the study calls it, and such handling as no setting changes.
    handled: tuple[str, ...] = ()
    fixed: Settings | None = None
    decides: bool = True

    def statistic(self, settings: Settings, look: float | None) -> Statistic:
        options = {name.removeprefix("options."): settings[name] for name in self.options}
        handling = {
            k: v for k in self.handled if (v := settings.get(k, DEFAULTS[k])) != DEFAULTS[k]
        }
        if handling.get("units") != "ratio":
            handling.pop("units", None)
        if not (self.method.adjusts or self.plug_in):
            self._check_unadjusted(handling)
        statistic = Statistic(
            test=self.test,
            method=self.method,
            options=options,
            look=look if isinstance(look, int) else None,
            fraction=look if isinstance(look, float) else None,
            plug_in=self.plug_in,
            handling=(self.fixed or {}) | handling,
        )
        if "use_baseline" in handling and (statistic.paired or self.method.outcome == "binary"):
            raise ValueError(f"{self.test} is for pairs or for 0 and 1, so it can use no baseline")
        takes_pairs = self.method.pairs_only or "paired" in (*self.options, *self.handled)
        if "crossover" in handling and not takes_pairs:
            raise ValueError(f"{self.test} takes no pairs: for a `crossover`, use paired_t")
        return statistic

    def _check_unadjusted(self, handling: Settings) -> None:
        """A pretest just looks at the values, but a verdict must not pass for an adjusted one."""
        for name, value in (("use_baseline", "adjust"), ("crossover", True)):
            if handling.get(name) == value:
                if self.decides:
                    able = ", ".join(method.name for method in METHODS.values() if method.adjusts)
                    raise ValueError(
                        f"{self.test} cannot adjust, as `{name}` asks. These can: {able}"
                    )
                del handling[name]


def make_part(test: str, procedure: "ProcedureConfig", files: Files, decides: bool = True) -> Part:
    """A built-in test or the user's own. A pretest is one that does not decide."""
    if test not in METHODS:
        return _own_part(test, procedure, files, decides)
    method = METHODS[test]
    handled: tuple[str, ...] = ("use_baseline", "crossover")
    if method.outcome != "binary" and "units" not in method.options:
        handled += ("units",)
    if not (decides and procedure.decide_by):
        return Part(test, method, None, method.options, handled, decides=decides)
    if "prior" not in method.options:
        raise ValueError(f"`decide_by` needs a Bayes factor that takes a prior, and {test} is none")
    rule = POSTERIOR_RULES[procedure.decide_by]
    # The posterior is the two-sided one: a prior on one side would decide the direction itself.
    options = tuple(name for name in method.options if name not in ("alternative", "null_interval"))
    cost = (method.cost[0] + rule.cost, method.cost[1])
    method = replace(method, kind=rule.kind, stores=(), options=options, cost=cost)
    return Part(
        test, method, None, options, handled + rule.settings, {"decide_by": procedure.decide_by}
    )


def _own_part(test: str, procedure: "ProcedureConfig", files: Files, decides: bool) -> Part:
    options, returns = (procedure.options, procedure.returns) if decides else ({}, "pvalue")
    script, _, function = test.rpartition(":")
    fixed: Settings = {"batch": True} if procedure.batch and decides else {}
    if script.endswith((".R", ".r")):
        from twoarm.study.own.r_functions import check_r_function

        path = files.find(script, "test").as_posix()
        check_r_function(path, function, list(options))
        found, sources = find_plug_in(
            _R_CALLER, files.folders, 2, options, [script, *procedure.files]
        )
        found, fixed = replace(found, r_function=(path, function)), {}
    else:
        keywords = dict(options)
        if decides and "adjust" in (procedure.use_baseline or ()):
            keywords["covariates"] = None
        if decides and True in (procedure.crossover or ()):
            keywords["x_first"] = None
        found, sources = find_plug_in(test, files.folders, 2, keywords, procedure.files)
    files.used.update(sources)
    estimates = procedure.estimates if decides else False
    method = own_method(test, returns, bool(estimates), procedure.seconds_per_call)
    if isinstance(estimates, list):
        method = replace(
            method, stores=(returns, *(k for k in (*ESTIMATE, "se") if k in estimates))
        )
    if procedure.estimand and decides:
        method = replace(method, estimand=ESTIMANDS[procedure.estimand])
    elif not estimates:
        method = replace(method, estimand=LOCATION)
    names = tuple(f"options.{name}" for name in options)
    handled = ("paired", "units", *(("use_baseline", "crossover") if decides else ()))
    return Part(test, method, found, names, handled, fixed, decides)
