"""Checks of single options. Each gives the value back, or refuses it in the same words wherever it is used."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

from fijibridge.core.errors import InputError


def check_choice(name: str, value: Any, choices: Sequence[str]) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}.")
    return value


def check_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"`{name}` must be a finite number, not {value!r}.")
    return float(value)


def check_whole(name: str, value: Any, lowest: int, highest: float = math.inf) -> int:
    if not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        upward = "up" if highest == math.inf else f"to {highest:,}"
        raise InputError(f"`{name}` must be a whole number from {lowest} {upward}, not {value!r}.")
    return int(value)
