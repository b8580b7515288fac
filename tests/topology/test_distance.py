import numpy as np
import pytest
from scipy import ndimage

from fijibridge.topology.distance import DistanceMap, blocks, squared_distances

SHAPES = [(1, 1), (1, 300), (300, 1), (37, 200), (600, 700), (1, 40, 50), (20, 1, 9), (9, 130, 70), (6, 7, 1)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("density", [0, 0.0005, 0.02, 0.5])
@pytest.mark.parametrize("spacing", [(1, 1, 1), (40, 4, 4), (0.3, 1.7, 0.11)])
def test_equals_scipy(shape, density, spacing):
    rng = np.random.default_rng(sum(shape))
    seeds = rng.random(shape) < density
    seeds.flat[rng.integers(seeds.size)] = True
    spacing = spacing[: len(shape)]
    expected = ndimage.distance_transform_edt(~seeds, spacing) ** 2
    np.testing.assert_allclose(squared_distances(seeds, spacing), expected, rtol=1e-12)


def test_whole_spacings_give_whole_numbers():
    seeds = np.zeros((200, 300), bool)
    seeds[3, 4] = seeds[150, 290] = True
    y, x = np.indices(seeds.shape)
    expected = np.minimum((y - 3) ** 2 + (x - 4) ** 2, (y - 150) ** 2 + (x - 290) ** 2)
    assert np.array_equal(squared_distances(seeds, (1, 1)), expected)


@pytest.mark.parametrize("shape", [(4, 5), (3, 4, 5), (0, 0)])
def test_no_seed_is_infinitely_far(shape):
    distances = squared_distances(np.zeros(shape, bool), (1,) * len(shape))
    assert distances.shape == shape
    assert np.isposinf(distances).all()


def test_an_axis_longer_than_16_bits():
    seeds = np.zeros((70_000, 2), bool)
    seeds[0, 0] = True
    assert squared_distances(seeds, (1, 1))[-1].tolist() == [69_999**2, 69_999**2 + 1]


def test_blocks_tile_the_map_in_any_memory_order():
    seeds = np.asfortranarray(np.random.default_rng(0).random((500, 400)) < 0.01)
    distances = DistanceMap(seeds, (1, 2))
    tiled = np.concatenate([distances.block(span) for span in blocks(seeds.shape)])
    np.testing.assert_allclose(tiled, ndimage.distance_transform_edt(~seeds, (1, 2)) ** 2)
