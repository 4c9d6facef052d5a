"""Values that tests of several parts use."""

from hypothesis import strategies as st

from twoarm.pipeline.sources import PROJECT

DATA = PROJECT / "data"
RECALL = DATA / "recall.csv"
ALTERNATIVES = ("two-sided", "greater", "less")
seeds = st.integers(0, 2**32)
