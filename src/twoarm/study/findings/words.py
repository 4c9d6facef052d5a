"""Numbers and lists as parts of a sentence."""

from collections.abc import Iterable
from typing import Any

from twoarm.study.design import word_value


def rate_words(share: float) -> str:
    """With one decimal, and more where that would show a rare event as impossible."""
    rare = 0 < min(share, 1 - share) < 0.0005
    return f"{100 * share:.{3 if rare else 1}f}%"


def span(shares: Iterable[float]) -> str:
    """The range of some rates."""
    values = list(shares)
    return " to ".join(dict.fromkeys(map(rate_words, (min(values), max(values)))))


def points(difference: float) -> str:
    """A difference of two rates, in percentage points."""
    return f"{round(100 * difference, 1) + 0.0:+.1f}".replace("-", "−").replace("+0.0", "0.0")


def value_words(value: Any, digits: int = 3) -> str:
    """A value of a config, without its brackets."""
    if isinstance(value, dict):
        shown = {key: item for key, item in value.items() if key != "distribution"}
        words = [f"{key} {value_words(item, digits)}" for key, item in shown.items()]
        return " ".join(filter(None, [value.get("distribution"), *words]))
    if isinstance(value, tuple | list):
        return "/".join(value_words(item, digits) for item in value)
    if type(value) not in (int, float):
        return word_value(value)
    number = word_value(value, 17 if abs(value) >= 10**digits else digits)
    return number.replace("-", "−").replace("inf", "∞")
