"""Inputs on which TWS departs from the definition get the right value."""

import numpy as np
import pytest

import fijibridge as fb
from tests.oracles import picture
from tests.warping.test_types import found

BLOCKS = picture("......... .111.111. .111.111. .111.111. .111.111. .111.111. .........")
BRIDGED = BLOCKS.copy()
BRIDGED[3, 4] = 1
CONVENTIONS = pytest.mark.parametrize("convention", ["exact", "tws"])


def test_w1_a_pixel_outside_the_mask_counts():
    mask = BLOCKS == BRIDGED
    result = fb.warping_error(BLOCKS, BRIDGED, mask=mask)
    assert (result.pixels, found(result)) == (1, {"geometric": 1})
    assert fb.warping_error(BLOCKS, BRIDGED, mask=mask, convention="tws").pixels == 0
    assert fb.warping_error(BLOCKS, BRIDGED, mask=mask, allow="geometric").pixels == 0


@pytest.mark.parametrize(
    ("reference", "proposal", "exact", "tws"),
    [
        ("1.. ... ...", "1.. .1. ...", "object_addition", "hole_addition"),
        ("1.. .1. ...", "1.. ... ...", "object_deletion", "hole_deletion"),
        ("1.. ... ..1", "1.. .1. ..1", "object_addition", "merge"),
        (".1111", ".1.11", "split", "hole_addition"),
    ],
)
def test_w2_w3_corners_and_borders_do_not_change_a_type(reference, proposal, exact, tws):
    pair = picture(reference), picture(proposal)
    assert found(fb.warping_error(*pair)) == {exact: 1}
    assert found(fb.warping_error(*pair, convention="tws")) == {tws: 1}


@CONVENTIONS
@pytest.mark.parametrize("high", [np.uint16(600), np.uint16(65535), np.float32(1000)])
def test_w4_the_references_range_does_not_matter(high, convention):
    assert found(fb.warping_error(BLOCKS.astype(high.dtype) * high, BRIDGED, convention=convention)) == {"merge": 1}


def test_w4_a_reference_that_is_all_object_can_be_split():
    assert found(fb.warping_error(np.ones((7, 9)), picture("1111.1111 " * 7))) == {"split": 1}


@CONVENTIONS
def test_w5_an_8_bit_probability_is_scaled(convention):
    proposal = np.where(BLOCKS, 230, 20).astype(np.uint8)
    assert fb.warping_error(BLOCKS, proposal, convention=convention).pixels == 0
    assert fb.warping_error(BLOCKS, proposal, threshold=128, kind=(None, "raw"), convention=convention).pixels == 0
    with pytest.raises(fb.InputError, match="from 0 to 1"):
        fb.warping_error(BLOCKS, proposal, threshold=128, convention=convention)


@CONVENTIONS
def test_w6_background_may_be_minus_one(convention):
    signed = np.float32(2 * BLOCKS - 1)
    assert fb.warping_error(signed, signed, convention=convention).pixels == 0


def test_w7_nan_is_an_error():
    with pytest.raises(fb.InputError, match="the proposal holds NaN"):
        fb.warping_error(BLOCKS, np.where(BLOCKS != BRIDGED, np.nan, BLOCKS))


def test_w10_unequal_sizes_are_an_error():
    with pytest.raises(fb.InputError, match=r"7 x 9, but the proposal is 7 x 8"):
        fb.warping_error(BLOCKS, BLOCKS[:, 1:])


@CONVENTIONS
def test_w11_more_objects_than_16_bits_can_number(convention):
    dots = np.zeros((600, 600), bool)
    dots[::2, ::2] = True
    joined = dots.copy()
    joined[-2, -3] = True
    result = fb.warping_error(dots, joined, convention=convention)
    assert found(result) == {"merge": 1}
    assert result.errors[0].labels == (89_999, 90_000)
