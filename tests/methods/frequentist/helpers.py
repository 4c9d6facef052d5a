from itertools import combinations

import numpy as np
import pytest
from hypothesis import strategies as st

from tests.support.values import ALTERNATIVES

ratings = st.lists(st.integers(-3, 4), min_size=1, max_size=6)


def enumerated(statistics, observed):
    """The p values for the three alternatives, from every equally likely statistic."""
    below = np.mean(np.array(statistics) <= observed + 1e-9)
    above = np.mean(np.array(statistics) >= observed - 1e-9)
    return pytest.approx([min(2 * min(below, above), 1), above, below], rel=1e-12)


def pvalues(test, *samples, **options):
    return [test(*samples, alternative=side, **options).pvalue for side in ALTERNATIVES]


def assigned(x, y):
    """Every way to deal the values into groups of these sizes. The first is the given one."""
    pool = np.r_[x, y]
    in_x = np.array([np.isin(range(len(pool)), c) for c in combinations(range(len(pool)), len(x))])
    tiled = np.broadcast_to(pool, in_x.shape)
    return tiled[in_x].reshape(-1, len(x)), tiled[~in_x].reshape(-1, len(y))


def coverage(result, truth):
    return np.mean((result.low <= truth) & (truth <= result.high))
