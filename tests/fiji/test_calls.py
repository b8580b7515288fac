"""Real failures of TWS, and what it would change if it were let."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fijibridge as fb
from fijibridge.fiji.calls import call, metric
from fijibridge.fiji.convert import array_to_imageplus, imageplus_to_array, to_processor
from fijibridge.fiji.jvm import java_class

pytestmark = pytest.mark.usefixtures("runtime")


def image(values):
    return array_to_imageplus(np.array(values, np.float32))


def test_a_swallowed_exception_is_no_score():
    rand = metric("RandError", image([1, 0, 1]), image([0, 0, 0]))
    assert rand.getMetricValue(0.5) == 0
    with pytest.raises(fb.EngineError, match=r"TWS failed with .*IndexOutOfBounds"):
        call(rand.getMetricValue, 0.5)


def test_minus_1_and_null_are_no_score():
    with pytest.raises(fb.EngineError, match="returned -1"):
        call(metric("WarpingError", image([1, 0]), image([[[1, 0]]] * 2)).getMetricValue, 0.5)
    with pytest.raises(fb.EngineError, match="returned null"):
        call(metric("PixelError", image([1, 0]), image([1, 0])).getPrecisionRecallStats, 0.0, 255.0, 1.0)


def test_a_thrown_exception_is_one_line():
    labels = to_processor(np.array([[1, 1, 2]], np.uint16))
    with pytest.raises(fb.EngineError, match=r"^TWS failed with .*IndexOutOfBounds.*native\.$"):
        call(metric("RandError", None, None).classicRandIndex, labels, labels)


def test_concurrent_calls_leave_the_table_the_streams_and_the_inputs_alone():
    tables, system = java_class("ij.measure.ResultsTable"), java_class("java.lang.System")
    table, streams = tables.getResultsTable(), (system.out, system.err)
    table.reset()
    table.setValue("Area", 0, 7.0)
    arrays = np.random.default_rng(0).random((2, 3, 12, 12), np.float32)
    arrays[0] = arrays[0] > 0.4
    images = [image(array) for array in arrays]
    with ThreadPoolExecutor(3) as pool:
        first, *rest = pool.map(lambda _: dict(fb.evaluate(*images, "all", engine="fiji")), range(4))
    assert all(other == first for other in rest)
    assert tables.getResultsTable() == table
    assert (table.size(), table.getValue("Area", 0)) == (1, 7)
    assert (system.out, system.err) == streams
    assert np.array_equal([imageplus_to_array(one) for one in images], arrays)

    java_class("trainableSegmentation.utils.Utils").connectedComponents(image([1, 0, 1]), 4)
    assert not table.columnExists("Area"), "unguarded, TWS empties the table"


def test_preferences_change_no_result():
    prefs, converter = java_class("ij.Prefs"), java_class("ij.process.ImageConverter")
    random = np.random.default_rng(1)
    images = random.random((14, 14)) > 0.4, random.random((14, 14))
    expected, before = dict(fb.evaluate(*images, "all", engine="fiji")), (prefs.blackBackground, prefs.useInvertingLut)
    try:
        prefs.blackBackground, prefs.useInvertingLut = (not value for value in before)
        converter.setDoScaling(False)
        assert dict(fb.evaluate(*images, "all", engine="fiji")) == expected
        assert (not prefs.blackBackground, not prefs.useInvertingLut, converter.getDoScaling()) == (*before, False)
    finally:
        prefs.blackBackground, prefs.useInvertingLut = before
        converter.setDoScaling(True)
