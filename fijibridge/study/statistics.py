"""The study's three tests: for outliers, for normality, and for a difference of means. All take finite values."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr, stdtrit

NORMAL_BELOW = 1.3  # Kolmogorov's lambda
DIFFERENT_ABOVE = 1.96  # the absolute value of z
_SIGNIFICANCE = 0.05

Values = Sequence[float] | np.ndarray


class Moments(NamedTuple):
    """A sample's size, mean and standard deviation with divisor n - 1; NaN where it has too few values."""

    n: int
    mean: float
    sd: float

    @classmethod
    def of(cls, values: Values) -> Self:
        sample = np.asarray(values, float)
        if len(sample) < 2:
            return cls(len(sample), float(sample[0]) if len(sample) else math.nan, math.nan)
        if np.ptp(sample) == 0:  # rounding in the mean would give equal values a spread
            return cls(len(sample), float(sample[0]), 0.0)
        return cls(len(sample), float(sample.mean()), float(sample.std(ddof=1)))

    @property
    def standard_error(self) -> float:
        return self.sd / math.sqrt(self.n) if self.n else math.nan


def outlier_limit(n: int) -> float:
    """How many standard deviations (divisor n) the farthest of `n` normal values may lie from their mean."""
    t = stdtrit(n - 2, 1 - _SIGNIFICANCE / (2 * n))
    return float(t * math.sqrt((n - 1) / (n - 2 + t * t)))


def find_outliers(values: Values) -> np.ndarray:
    """Which values Romanovsky's (Grubbs's) test removes, farthest first, until it passes or three are left."""
    sample = np.asarray(values, float)
    places = np.arange(len(sample))
    outliers = np.zeros(len(sample), bool)
    while len(sample) > 3 and np.ptp(sample) > 0:
        deviations = np.abs(sample - sample.mean())
        farthest = deviations.argmax()
        if deviations[farthest] <= outlier_limit(len(sample)) * sample.std():
            break
        outliers[places[farthest]] = True
        sample, places = np.delete(sample, farthest), np.delete(places, farthest)
    return outliers


def kolmogorov_lambda(values: Values) -> float:
    """sqrt(n) times the largest gap between the sample's distribution and a fitted normal; NaN with no spread."""
    n, mean, sd = Moments.of(values)
    if not sd > 0:
        return math.nan
    above_steps = ndtr((np.sort(values) - mean) / sd) - np.arange(n) / n
    return math.sqrt(n) * float(max(above_steps.max(), 1 / n - above_steps.min()))


def z_score(first: Moments, second: Moments) -> float:
    """The unpaired difference of the means in standard errors; for two constant samples, 0 or infinite."""
    difference, error = first.mean - second.mean, math.hypot(first.standard_error, second.standard_error)
    # Means that differ only by rounding would pass for different where there is no spread.
    if not math.isnan(error) and math.isclose(first.mean, second.mean, rel_tol=1e-12, abs_tol=1e-15):
        return 0.0
    return difference / error if error else math.copysign(math.inf, difference)
