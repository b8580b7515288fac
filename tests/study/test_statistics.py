import math

import numpy as np
import pytest
from scipy import stats

from fijibridge.study.statistics import Moments, find_outliers, kolmogorov_lambda, outlier_limit, z_score


def z(first, second):
    return z_score(Moments.of(first), Moments.of(second))


def test_the_worked_example():
    values = np.array([1, 2, 3, 4, 5, 30])
    assert outlier_limit(6) == pytest.approx(2.0673, abs=5e-5)
    assert values[find_outliers(values)].tolist() == [30]  # its beta is 2.217888
    assert kolmogorov_lambda(values[:5]) == pytest.approx(0.305123, abs=5e-7)
    assert z(values[:5], [3, 4, 5, 6, 7]) == pytest.approx(-2)


@pytest.mark.parametrize(("n", "limit"), [(4, 1.71), (8, 2.27), (10, 2.41), (20, 2.78), (100, 3.40)])
def test_limits_are_those_of_romanovskys_table(n, limit):
    assert outlier_limit(n) == pytest.approx(limit, abs=0.005)


@pytest.mark.parametrize(
    ("values", "removed"),
    [
        ([1, 2, 3, 4, 5, 11], []),  # beta is 2.052
        ([1, 2, 3, 4, 5, 12], [12]),  # 2.087
        ([1e6, 1, 2, 3, 4, 5, -1e3], [1e6, -1e3]),
        ([0, 0, 1e3, 1e9], [1e9]),
        ([0.1] * 7, []),
        ([], []),
    ],
)
def test_outliers_go_one_at_a_time_until_three_values_are_left(values, removed):
    assert np.array(values)[find_outliers(values)].tolist() == removed


def test_one_normal_sample_in_twenty_loses_a_value():
    samples = np.random.default_rng(0).normal(size=(2000, 100))
    assert np.mean([find_outliers(sample).any() for sample in samples]) == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("seed", range(10))
def test_lambda_and_z_equal_scipys(seed):
    random = np.random.default_rng(seed)
    first, second = random.poisson(3, 40), random.exponential(3, 70)
    for sample in (first, second, -second):
        distance = stats.kstest(sample, stats.norm(sample.mean(), sample.std(ddof=1)).cdf).statistic
        assert kolmogorov_lambda(sample) == pytest.approx(math.sqrt(len(sample)) * distance)
    assert z(first, second) == pytest.approx(stats.ttest_ind(first, second, equal_var=False).statistic)


def test_constant_samples_differ_only_if_their_values_do():
    assert math.isnan(kolmogorov_lambda([0.1] * 7))
    assert z([0.1] * 7, [0.1] * 3) == z([0.1 + 0.2] * 3, [0.3] * 3) == 0
    assert z([0.1] * 7, [0.2] * 3) == -math.inf


@pytest.mark.parametrize("few", [[], [2]])
def test_fewer_than_two_values_give_no_statistic(few):
    assert math.isnan(kolmogorov_lambda(few))
    assert math.isnan(z(few, [1, 2, 3]))
