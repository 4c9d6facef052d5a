"""A study as plain data: what a checked config becomes, and all that the jobs see of it."""

from twoarm.study.design.cells import ZEROS, Cell, Margin, NullHolds, PlugIn, Scenario
from twoarm.study.design.names import Settings, digest, with_settings, word_value
from twoarm.study.design.statistics import ESTIMANDS, LOCATION, Statistic
from twoarm.study.design.study import FORMAT_VERSION, PrintedValue, Published, Study
from twoarm.study.design.variants import Stage, Variant, interim_looks

__all__ = [
    "ESTIMANDS",
    "FORMAT_VERSION",
    "LOCATION",
    "ZEROS",
    "Cell",
    "Margin",
    "NullHolds",
    "PlugIn",
    "PrintedValue",
    "Published",
    "Scenario",
    "Settings",
    "Stage",
    "Statistic",
    "Study",
    "Variant",
    "digest",
    "interim_looks",
    "with_settings",
    "word_value",
]
