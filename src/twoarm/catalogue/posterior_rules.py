"""The rules that judge a Bayes factor's posterior in its place, by their name in `decide_by`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from twoarm.catalogue.entry import DIRECTION, HDI_WITH_ROPE, Kind


class PosteriorRule(NamedTuple):
    kind: Kind
    #: `summarise(posterior, **settings)` gives the fields of that kind.
    summarise: Callable[..., dict[str, Any]]
    #: Rough CPU seconds for a posterior.
    cost: float
    settings: tuple[str, ...] = ()


def _hdi(posterior: Any, credible_mass: float) -> dict[str, Any]:
    low, high = posterior.hdi(credible_mass)
    return {"estimate": posterior.median, "low": low, "high": high}


def _direction(posterior: Any) -> dict[str, Any]:
    return {"prob_positive": 1 - posterior.cdf(0.0)}


POSTERIOR_RULES = {
    "hdi": PosteriorRule(HDI_WITH_ROPE, _hdi, 2e-4, ("credible_mass",)),
    "direction": PosteriorRule(DIRECTION, _direction, 1e-5),
}
