import numba
import numpy as np
import pytest

from fijibridge.topology.simple import CENTRE, is_simple, simple_table, topological_numbers
from tests import oracles


@numba.njit
def judge(codes, table, ndim):
    return [(is_simple(code, table), topological_numbers(code, table, ndim)) for code in codes]


def cube(code):
    return (code >> np.arange(27) & 1).astype(bool).reshape(3, 3, 3)


def test_116_of_the_256_flat_patterns_are_simple():
    codes = np.arange(512) << 9
    answers = judge(codes, simple_table(2), 2)
    assert sum(simple for simple, _ in answers) == 2 * 116
    for code, (simple, numbers) in zip(codes, answers, strict=True):
        assert simple == oracles.is_simple(cube(code)[1], (1, 1))
        assert numbers == oracles.local_numbers(cube(code)[1])


def test_topological_numbers_in_3d():
    random = np.random.default_rng(0)
    codes = (random.random((3000, 27)) < random.random((3000, 1))) @ (1 << np.arange(27))
    for code, (simple, numbers) in zip(codes, judge(codes, simple_table(3), 3), strict=True):
        assert numbers == oracles.local_numbers(cube(code))
        assert simple == (numbers == (1, 1))


def test_the_published_count_of_simple_patterns_in_3d():
    @numba.njit
    def count(table):
        total = 0
        for code in range(2**26):
            total += is_simple(code >> CENTRE << CENTRE + 1 | code & (1 << CENTRE) - 1, table)
        return total

    assert count(simple_table(3)) == 25_985_144


@pytest.mark.parametrize("ndim", [2, 3])
def test_betti_numbers(ndim):
    from fijibridge.topology.betti import betti_numbers

    for seed in range(100):
        image, _ = oracles.random_pair(seed, ndim)
        assert betti_numbers(image) == oracles.betti(image)
