"""The checks that entries of the catalogue name as their `objection`."""

from twoarm.analysis.calls import counts_of
from twoarm.methods.proportions.bayes_factors import base_rate_pull
from twoarm.reading.datasets import DataSet

#: In SDs. Within it, the logit model gave BF10 > 3 for equal rates at most 3% of the time, by
#: enumeration over rates from 0.001 and sizes up to 1 to 67.
MAX_BASE_RATE_PULL = 0.5


def pulled_by_base_rate(data: DataSet) -> str | None:
    if not (data.event and data.design == "independent"):
        return None
    if base_rate_pull(counts_of(data.x), counts_of(data.y)) <= MAX_BASE_RATE_PULL:
        return None
    return (
        "with so rare an outcome in groups so unequal, its prior on the common rate would "
        "shift the effect even for equal rates"
    )
