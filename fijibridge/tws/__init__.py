"""The metric classes of Trainable Weka Segmentation (TWS), with its names, signatures and numbers, and no Java.

Where TWS is at fault, they give the right value or raise `fijibridge.InputError`.

>>> from fijibridge.tws import WarpingError
>>> WarpingError([[1, 1, 0, 1]], [[0.9, 0.8, 0.7, 0.9]]).getMetricValue(0.5)
0.25
"""

from fijibridge.tws.information import VariationOfInformation
from fijibridge.tws.pixel import PixelError
from fijibridge.tws.rand import AdjustedRandError, RandError
from fijibridge.tws.results import (
    ClassificationStatistics,
    ClusteredWarpingMismatches,
    InformationStatistics,
    WarpingResults,
)
from fijibridge.tws.warping import WarpingError

__all__ = [
    "AdjustedRandError",
    "ClassificationStatistics",
    "ClusteredWarpingMismatches",
    "InformationStatistics",
    "PixelError",
    "RandError",
    "VariationOfInformation",
    "WarpingError",
    "WarpingResults",
]
