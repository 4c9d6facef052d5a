"""Timing calls in this process, and checking their answers."""

import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Comparison

#: How many times faster than its peer one call should be, and a batch than the peer in a loop.
CALL_TARGET, BATCH_TARGET = 2, 50


def seconds(call: Callable[[], Any], *, budget: float = 0.5) -> tuple[float, Any]:
    """The best wall time of a call, and its answer. A first, untimed call fills caches."""
    answer = call()
    once = timeit.timeit(call, number=1)
    rounds = min(5, int(budget / once))
    number = max(1, int(budget / 5 / once))
    best = min(timeit.repeat(call, number=number, repeat=rounds), default=once * number) / number
    return min(once, best), answer


def compare(
    work: str,
    ours: Callable[[], Any],
    peer: str,
    theirs: Callable[[], Any],
    *,
    target: float | None,
    items: int = 1,
    peer_items: int = 1,
    rtol: float = 1e-6,
    check: Callable[[Any, Any], None] | None = None,
) -> Comparison:
    """Time two calls for each item that they handle, and insist that their answers agree.

    The peer may do only the first `peer_items` of our `items`. Where the answers are not the
    same numbers, `check(ours, theirs)` must raise on a wrong one.
    """
    cost, answer = seconds(ours)
    peer_cost, expected = seconds(theirs)
    if check:
        check(answer, expected)
    else:
        shared = np.asarray(answer)[:peer_items] if peer_items < items else answer
        np.testing.assert_allclose(shared, expected, rtol=rtol, equal_nan=False, err_msg=work)
    return Comparison(work, peer, cost / items, peer_cost / peer_items, target)


def beside_loop(
    work: str,
    ours: Callable[..., Any],
    peer: str,
    theirs: Callable[..., Any],
    columns: Sequence[np.ndarray],
    *,
    peer_items: int,
    prepare: Callable[..., Sequence[Any]] = lambda *data: data,
    rtol: float = 1e-6,
) -> Iterator[Comparison]:
    """A row for one data set and a row for a batch, which the peer takes one at a time.

    `columns` are the arguments, with data sets along their first axis. `prepare` turns them into
    ours, untimed.
    """
    rows, items = [_row(columns, index) for index in range(peer_items)], len(columns[0])
    one, batch = partial(ours, *prepare(*rows[0])), partial(ours, *prepare(*columns))
    yield compare(work, one, peer, partial(theirs, *rows[0]), target=CALL_TARGET, rtol=rtol)
    yield compare(
        f"{work}, each of {items:,}",
        batch,
        f"{peer}, in a loop",
        lambda: [theirs(*row) for row in rows],
        target=BATCH_TARGET,
        items=items,
        peer_items=peer_items,
        rtol=rtol,
    )


def beside_recorded(
    work: str,
    ours: Callable[..., Any],
    peer: str,
    peer_seconds: float,
    columns: Sequence[np.ndarray],
    *,
    reference: Callable[..., float],
    prepare: Callable[..., Sequence[Any]] = lambda *data: data,
) -> Iterator[Comparison]:
    """As `beside_loop`, for an R package whose CPU time for one call was measured once.

    It is not run, so our answer for the first data set is checked against `reference`.
    """
    first, count = _row(columns, 0), len(columns[0])
    expected = reference(*first)
    for name, data, items, target in (
        (work, first, 1, CALL_TARGET),
        (f"{work}, each of {count:,}", columns, count, BATCH_TARGET),
    ):
        cost, answer = seconds(partial(ours, *prepare(*data)))
        np.testing.assert_allclose(np.ravel(answer)[0], expected, rtol=1e-6, err_msg=name)
        yield Comparison(name, f"{peer} (recorded)", cost / items, peer_seconds, target)


def _row(columns: Sequence[np.ndarray], index: int) -> list[Any]:
    """One data set's arguments, with plain Python numbers as a user would type them."""
    return [column[index] if column.ndim > 1 else column[index].item() for column in columns]
