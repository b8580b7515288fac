import numpy as np

from fijibridge.parity.cases import own_files


def test_your_own_mask_may_be_an_array():
    image, mask = np.eye(3, dtype=np.uint8), np.tri(3, dtype=np.uint8)
    (case,) = own_files(image, image, mask, 0.5)
    np.testing.assert_array_equal(case.mask, mask)
