#@ ImagePlus (label="Reference", required=false) reference
#@ Boolean (label="or the ROI Manager", description="Each area ROI is one object on its slice.", value=false, persist=false, required=false) use_roi_manager
#@ File (label="or a file", description="An image, or a RoiSet.zip.", required=false, persist=false) reference_file
#@ String (label="Object in the reference", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) reference_class
#@ ImagePlus (label="Proposal", required=false) proposal
#@ File (label="or a file", required=false, persist=false) proposal_file
#@ String (label="Object in the proposal", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) proposal_class
#@ Double (label="Threshold", description="The proposal is object above this: 0 to 1, whatever its type.", value=0.5, stepSize=0.05, style="format:0.0#####", required=false) threshold
#@ String (label="Annotated region", description="Empty: everywhere. Or an open image's title, a file, 'selection' or 'ROI Manager'.", required=false, persist=false) region
#@ String (label="Mask", description="Where pixels may flip. Empty: everywhere. Or an open image's title, a file, 'selection' or 'ROI Manager'.", required=false, persist=false) mask
#@ Integer (label="Largest shrink (0: no limit)", description="In pixels. The paper has 5; set one to compare classifiers.", value=0, min=0, required=false) max_shrink
#@ File (label="Also save in", style="directory", required=false, persist=false) folder

# The warping error from both engines under TWS's convention: their values, times and differing pixels.

import time

from fijibridge_menu.display import Output, differing_pixels, warp_cells
from fijibridge_menu.engines import NATIVE_AS_TWS, TWS, choose_engine
from fijibridge_menu.inputs import choose_limits, choose_pair
from fijibridge_menu.running import one_message


def timed(engine):
    began = time.time()
    warp = choose_engine(engine, globals()).warp(pair, threshold, *limits)
    return warp, warp_cells(warp) + [("seconds", time.time() - began)]


with one_message("Compare Engines"):
    pair = choose_pair(globals())
    limits = choose_limits(globals())
    output = Output(pair.proposal.title, folder)
    (native, native_cells), (tws, tws_cells) = timed(NATIVE_AS_TWS), timed(TWS)
    differences = [
        ("differing warped pixels", differing_pixels(native.warped, tws.warped)),
        ("differing type pixels", differing_pixels(native.types, tws.types)),
    ]
    rows = [("native", native_cells), ("TWS", tws_cells)]
    rows = [[("proposal", pair.proposal.title), ("engine", name)] + cells + differences for name, cells in rows]
    output.table("Compare Engines", rows, collect=True)
