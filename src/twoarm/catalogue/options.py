"""The options of methods. `twoarm.options` says how each becomes a flag, a keyword and a key."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AllowInfNan,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    WrapValidator,
    model_validator,
)

from twoarm.options import Metavar
from twoarm.validation import Section

if TYPE_CHECKING:
    from twoarm.methods.bayes.priors import Prior

PRIOR_OPTIONS = ("prior", "prior_loc", "prior_scale", "prior_df")


def as_prior(family: Any, loc: float, scale: float, df: float) -> "Prior":
    """The prior that the options describe. From Python, `family` may be a prior already."""
    from twoarm.methods.bayes.priors import Cauchy, Normal, StudentT, Uniform

    if not isinstance(family, str):
        return family
    if family == "uniform":
        return Uniform(low=loc - scale, high=loc + scale)
    df = {"cauchy": 1, "normal": math.inf}.get(family, df)
    if df in (1, math.inf):
        return (Cauchy if df == 1 else Normal)(loc=loc, scale=scale)
    return StudentT(df=df, loc=loc, scale=scale)


def _family_or_prior(given: Any, check_family: Any) -> Any:
    if isinstance(given, str):
        return check_family(given)
    from twoarm.methods.bayes.bayes_factors import check_prior

    check_prior(given)
    return given


def _ends(given: Any) -> Any:
    from twoarm.methods.core.bounds import as_bounds

    return None if given is None else as_bounds(given)


Level = Annotated[float, Field(gt=0, lt=0.5)]
Unbounded = Annotated[float, AllowInfNan()]

# These are options of two of the three interfaces.
Units = Annotated[
    Literal["raw", "d", "ratio"],
    Field(default="raw", description="Of bounds and effects: raw, d (SDs) or ratio."),
    Metavar("UNIT"),
]
CredibleMass = Annotated[
    float,
    Field(default=0.95, ge=0.5, le=0.99, description="The mass of a highest-density interval."),
    Metavar("MASS"),
]


class MethodOptions(Section):
    """What every interface takes. A method gets those that its catalogue entry names."""

    # An infinite bound must not make the manifest's JSON invalid.
    model_config = ConfigDict(ser_json_inf_nan="strings")

    alpha: Annotated[Level, Metavar("LEVEL")] = 0.05
    """A p value below it is significant."""
    threshold: Annotated[float, Field(gt=1), Metavar("BF")] = 3.0
    """A Bayes factor of at least this, for either side, is a verdict."""
    alternative: Annotated[Literal["two-sided", "greater", "less"], Metavar("SIDE")] = "two-sided"
    """two-sided, or that x is greater or less than y."""
    prior: Annotated[
        Literal["cauchy", "normal", "t", "uniform"],
        WrapValidator(_family_or_prior),
        PlainSerializer(str),
        Metavar("FAMILY"),
    ] = "cauchy"
    """A Bayes factor's prior: cauchy, normal, t, or uniform over its centre ± its scale."""
    prior_loc: Annotated[float, Metavar("D")] = 0.0
    """The prior's centre."""
    prior_scale: Annotated[float, Field(gt=0), Metavar("SCALE")] = math.sqrt(0.5)
    """The prior's scale."""
    prior_df: Annotated[Unbounded, Field(ge=0.5), Metavar("DF")] = 3.0
    """The degrees of freedom of a t prior, which giving them chooses. inf is normal."""
    bounds: Annotated[
        tuple[Unbounded, Unbounded] | None, BeforeValidator(_ends), Metavar("LOW HIGH")
    ] = None
    """The effects that count as equivalent: TOST's bounds, and BEST's ROPE."""
    zero_method: Annotated[Literal["wilcoxon", "pratt"], Metavar("RULE")] = "wilcoxon"
    """Drop differences of zero before ranking (wilcoxon), or after (pratt)."""
    trim: Annotated[float, Field(ge=0, lt=0.5), Metavar("SHARE")] = 0.2
    """The share that Yuen's test cuts from each end."""
    resamples: Annotated[int, Field(ge=19, le=1_000_000), Metavar("COUNT")] = 9999
    """The rearrangements that a permutation test draws."""
    center: Annotated[Literal["median", "mean"], Metavar("CENTRE")] = "median"
    """The centre of Levene's test: median or mean."""

    @model_validator(mode="before")
    @classmethod
    def _complete_prior(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        # A keyword of None, as a program may pass it on, asks for the default.
        given = {name: value for name, value in given.items() if value is not None}
        family = given.get("prior", "t")
        if not isinstance(family, str) and given.keys() & PRIOR_OPTIONS[1:]:
            raise ValueError("a prior object has its own centre, scale and degrees of freedom")
        if "prior_df" in given and family != "t":
            raise ValueError(f"only a t prior has degrees of freedom, and this one is {family}")
        return given | {"prior": family} if "prior_df" in given else given

    @property
    def effect_prior(self) -> "Prior":
        return as_prior(*(getattr(self, name) for name in PRIOR_OPTIONS))
