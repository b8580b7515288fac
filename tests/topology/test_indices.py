import numpy as np
import pytest

from fijibridge.topology.indices import true_indices


@pytest.mark.parametrize("shape", [(0,), (1,), (63,), (64,), (65,), (37, 41), (5, 8, 16)])
@pytest.mark.parametrize("density", [0, 0.05, 0.6, 1])
def test_equals_numpy(shape, density):
    mask = (np.random.default_rng(0).random(shape) < density).T
    assert np.array_equal(true_indices(mask), np.flatnonzero(mask))
