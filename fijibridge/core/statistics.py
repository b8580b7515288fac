"""The correction for making many tests at once."""

import numpy as np


def holm(p_values: list[float]) -> np.ndarray:
    """Holm's adjustment: the chance that any adjusted value falls below alpha by luck is at most alpha."""
    order = np.argsort(p_values)  # tests that could not be made (NaN) come last
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
