"""The options of sequential designs, which studies and plans share."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from twoarm.catalogue.options import Unbounded
from twoarm.options import Metavar

#: Beyond this many looks, a study stores only the one that stops.
MAX_STORED_LOOKS = 500


def as_numbers(given: Any) -> list[float]:
    """One number or several, or text such as "0.5,1" or "1/3,2/3". Anything else gives none."""
    items = given.split(",") if isinstance(given, str) else given
    try:
        return [_as_number(item) for item in (items if isinstance(items, Iterable) else [items])]
    except (ValueError, TypeError, ArithmeticError):
        return []


def _as_number(item: Any) -> float:
    if isinstance(item, bool):
        raise TypeError
    # Fraction would write out every digit of 1e999999999.
    return float(Fraction(item) if isinstance(item, str) and "/" in item else item)


def _fractions(given: Any) -> tuple[float, ...] | None:
    """The share of the last size at each look, from their number or from some of the shares."""
    if given is None:
        return None
    numbers = as_numbers(given)
    if len(numbers) == 1 and numbers[0] in range(1, MAX_STORED_LOOKS + 1):
        return tuple(look / numbers[0] for look in range(1, int(numbers[0]) + 1))
    # Shares that were added up may miss 1 by rounding.
    interim = numbers[:-1] if numbers and math.isclose(numbers[-1], 1) else numbers
    is_rising = all(earlier < later for earlier, later in pairwise([0, *interim, 1]))
    if not (is_rising and 1 <= len(numbers) <= MAX_STORED_LOOKS):
        raise ValueError(
            f"give a number of looks up to {MAX_STORED_LOOKS}, or their fractions of the last "
            f"size, which must rise to at most 1, as 0.5, 0.75 and 1 do. Got {given!r}"
        )
    return (*interim, 1.0)


def _limits(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    if not (numbers := as_numbers(given)):
        raise ValueError(f"give one z, or one for each interim look, as in 0,0.5. Got {given!r}")
    return numbers[0] if len(numbers) == 1 else tuple(numbers)


def _inf_if_never(given: Any) -> Any:
    return math.inf if isinstance(given, str) and given == "none" else given


_Count = Annotated[int, Field(ge=1, le=MAX_STORED_LOOKS)]
_Share = Annotated[float, Field(gt=0, le=1)]

LookEvery = Annotated[
    Annotated[int, Field(ge=1)] | None,
    Field(default=None, description="Look after each so many values of x, and stop at a verdict."),
    Metavar("SIZE"),
]
Looks = Annotated[
    tuple[float, ...] | None,
    BeforeValidator(
        _fractions, json_schema_input_type=_Count | _Share | list[_Share | str] | str | None
    ),
    Field(
        default=None,
        description="A number of equally spaced looks, or their fractions of the last size: "
        "0.5,0.75,1.",
    ),
    Metavar("LOOKS", is_text=True),
]
Spending = Literal["obrien-fleming", "pocock"]
Futility = Annotated[
    float | tuple[float, ...] | None,
    BeforeValidator(_limits, json_schema_input_type=float | list[float] | str | None),
    Field(
        default=None,
        description="Give up at an interim look if z (or its size, if two-sided) is below this, "
        "or below that look's own: 0,0.5.",
    ),
    Metavar("Z", is_text=True),
]
NullThreshold = Annotated[
    Annotated[Unbounded, Field(gt=1)] | None,
    BeforeValidator(_inf_if_never, json_schema_input_type=float | Literal["none"] | None),
    Field(
        default=None,
        description="BF01 of at least this is a verdict for H0, in place of the threshold. With "
        "inf or none, nothing is.",
    ),
    Metavar("BF", is_text=True),
]
