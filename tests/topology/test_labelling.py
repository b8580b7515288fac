import numpy as np
import pytest
import skimage.measure

from fijibridge.topology.labelling import label
from fijibridge.topology.separation import Separation
from tests import oracles


@pytest.mark.parametrize("ndim", [2, 3])
@pytest.mark.parametrize("full", [False, True])
def test_pieces_of_equal_value_match_scikit_image(ndim, full):
    random = np.random.default_rng(ndim)
    for _ in range(300):
        image = random.integers(0, random.integers(2, 4), random.integers(1, 10, ndim), dtype=np.uint8)
        expected, count = skimage.measure.label(image, connectivity=ndim if full else 1, return_num=True)
        labels, found = label(image, full)
        assert found == count == len(set(zip(labels[image > 0], expected[image > 0], strict=True)))
        assert list(dict.fromkeys(labels[labels > 0])) == list(range(1, count + 1))


@pytest.mark.parametrize("ndim", [2, 3])
def test_separation_follows_the_rule_and_leaves_no_labels_touching(ndim):
    random = np.random.default_rng(1)
    for _ in range(60):
        labels = random.integers(0, 4, random.integers(1, 9 if ndim == 2 else 5, ndim))
        separation = Separation(labels)
        kept = separation.kept
        np.testing.assert_array_equal(kept, oracles.separate(labels))
        assert label(kept)[1] == skimage.measure.label(labels * kept, connectivity=1).max()
        before, after = skimage.measure.label(labels, connectivity=1), label(kept)[0]
        remains = [len(set(after[before == piece]) - {0}) for piece in set(before.flat) - {0}]
        assert separation.damage == (remains.count(0), sum(count > 1 for count in remains))


def test_separation_reports_thin_objects_that_vanish_or_split():
    erased = oracles.picture("12")
    assert Separation(erased).damage == (1, 0)
    crossed = oracles.picture("11111 ..2..")
    assert Separation(crossed).damage == (0, 1)
