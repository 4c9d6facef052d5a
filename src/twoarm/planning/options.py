"""The options of a plan."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from twoarm.catalogue.entry import Verdict
from twoarm.catalogue.options import CredibleMass, MethodOptions
from twoarm.catalogue.sequential import Futility, LookEvery, Looks, NullThreshold, Spending
from twoarm.options import Metavar

MAX_RATIO, MAX_INTERIM_LOOKS = 1000, 50
Ratio = Annotated[float, Field(ge=1 / MAX_RATIO, le=MAX_RATIO)]
Rate = Annotated[Annotated[float, Field(ge=0, le=1)] | None, Metavar("RATE")]


def _plannable(looks: tuple[float, ...] | None) -> tuple[float, ...] | None:
    """One look is a fixed design."""
    if looks is None or len(looks) == 1:
        return None
    if len(looks) > MAX_INTERIM_LOOKS:
        raise ValueError(f"a plan takes up to {MAX_INTERIM_LOOKS} looks, got {len(looks)}")
    from twoarm.methods.power.sequential import as_fractions

    try:
        return tuple(as_fractions(looks).tolist())
    except ValueError:
        raise ValueError(f"some looks are too close together, or to the start: {looks}") from None


def _as_fraction(cv: float) -> float:
    if cv >= 5:
        raise ValueError(f"give a fraction, such as {cv / 100:g} for {cv:g}%")
    return cv


class PlanOptions(MethodOptions):
    """A test, a design and an assumed truth. Effects and bounds are in SDs, by default."""

    test: str = "t"
    effect: Annotated[float | None, Metavar("NUMBER")] = None
    """The true effect, x minus y: in SDs, raw with an SD, or x over y with a CV."""
    effect_sd: Annotated[float, Field(ge=0), Metavar("SD")] = 0.0
    """The uncertainty of that effect, which (or whose log, if a ratio) is normal with this SD."""
    sd: Annotated[float | None, Field(ge=1e-100, le=1e100), Metavar("SD")] = None
    """The SD of the outcome, or of the pairs' differences. Effects and bounds are then raw."""
    cv: Annotated[
        Annotated[float, Field(ge=1e-6), AfterValidator(_as_fraction)] | None, Metavar("FRACTION")
    ] = None
    """The coefficient of variation, within subjects if paired. Effects and bounds are ratios."""
    units: Annotated[Literal["d", "raw", "ratio"] | None, Metavar("UNIT")] = None
    """Of effects and bounds: d, raw (with an SD) or ratio (with a CV)."""
    rate_x: Rate = None
    """For a binary outcome, the true rate of events in x."""
    rate_y: Rate = None
    """The rate in y, or the rate that one sample is tested against."""
    discordant: Annotated[float | None, Field(gt=0, le=1), Metavar("SHARE")] = None
    """For binary pairs, the share whose two outcomes differ."""
    power: Annotated[float | None, Field(gt=0, lt=1), Metavar("P")] = None
    """The probability to reach, 0.8 unless the size is given."""
    n: Annotated[int | None, Metavar("SIZE")] = None
    """The size of x, to find the probability; or, with a power, the effect that it detects."""
    goal: Annotated[Verdict | None, Metavar("VERDICT")] = None
    """difference or null: the verdict to aim at, if not the true one."""
    design: Annotated[
        Literal["parallel", "paired", "crossover", "one-sample"],
        BeforeValidator(lambda name: "crossover" if name == "2x2" else name),
        Metavar("NAME"),
    ] = "parallel"
    """parallel, paired, crossover (or 2x2) or one-sample."""
    paired: bool = False
    """Short for the paired design."""
    ratio: Annotated[Ratio, Metavar("NUMBER")] = 1.0
    """The size of y over that of x."""
    sd_ratio: Annotated[Ratio | None, Metavar("NUMBER")] = None
    """The SD of x over that of y."""
    baseline_correlation: Annotated[float | None, Field(gt=-1, lt=1), Metavar("R")] = None
    """The outcome's correlation with a baseline that the analysis adjusts for."""
    distribution: Annotated[Literal["normal", "heavy-tailed", "skewed"], Metavar("SHAPE")] = (
        "normal"
    )
    """normal, heavy-tailed or skewed."""
    method: Annotated[str | None, Metavar("NAME")] = None
    """How a rank test or the test of proportions finds its p value, such as exact."""
    credible_mass: CredibleMass
    looks: Annotated[Looks, AfterValidator(_plannable)]
    spending: Annotated[Spending, Metavar("NAME")] = "obrien-fleming"
    """How the looks share alpha: obrien-fleming or pocock."""
    futility: Futility
    null_threshold: NullThreshold
    look_every: LookEvery
    first_look: Annotated[int | None, Metavar("SIZE")] = None
    """The size of x at the first look."""
    returns: Annotated[Literal["pvalue", "log_bf10"], Metavar("FIELD")] = "pvalue"
    """What a test of your own returns: pvalue or log_bf10."""
    replicates: Annotated[int | None, Field(ge=100, le=1_000_000), Metavar("COUNT")] = None
    """Simulate this many data sets at each size, even where there is a formula."""
    seed: Annotated[int, Field(ge=0, le=2**32), Metavar("NUMBER")] = 1
    """Seeds the simulation."""
