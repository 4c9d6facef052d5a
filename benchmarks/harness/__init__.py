"""What the suites share. A suite is a module beside this folder whose `run()` yields its rows."""

import os
from dataclasses import dataclass

# A warm row times machine code, whatever was in the cache. `empty_cache` lifts this.
os.environ["TWOARM_COMPILE"] = "always"


@dataclass(frozen=True)
class Comparison:
    """Our cost beside a peer's for the same work. `peer_cost / cost` should reach `target`.

    A target below 1 is an allowance: 1 / 10 means at most ten times the peer's cost. There is no
    target where the peer does other work and only sets the scale.
    """

    work: str
    peer: str
    cost: float
    peer_cost: float
    target: float | None
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.peer_cost / self.cost

    @property
    def met(self) -> bool:
        return self.target is None or self.ratio >= self.target
