#@ ImagePlus (label="Reference", required=false) reference
#@ Boolean (label="or the ROI Manager", description="Each area ROI is one object on its slice.", value=false, persist=false, required=false) use_roi_manager
#@ File (label="or a file", description="An image, or a RoiSet.zip.", required=false, persist=false) reference_file
#@ String (label="Object in the reference", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) reference_class
#@ ImagePlus (label="Proposal", required=false) proposal
#@ File (label="or a file", required=false, persist=false) proposal_file
#@ String (label="Object in the proposal", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) proposal_class
#@ Double (label="Threshold", description="The proposal is object above this: 0 to 1, whatever its type.", value=0.5, stepSize=0.05, style="format:0.0#####", required=false) threshold
#@ String (label="Engine", choices={"native", "native with TWS numbers", "TWS"}, value="native", required=false) engine
#@ String (label="Annotated region", description="Empty: everywhere. Or an open image's title, a file, 'selection' or 'ROI Manager'.", required=false, persist=false) region
#@ String (label="Mask", description="Where pixels may flip. Empty: everywhere. Or an open image's title, a file, 'selection' or 'ROI Manager'.", required=false, persist=false) mask
#@ Integer (label="Largest shrink (0: no limit)", description="In pixels. The paper has 5; set one to compare classifiers.", value=0, min=0, required=false) max_shrink
#@ File (label="Also save in", style="directory", required=false, persist=false) folder

# The warping error of a proposal, with each error on an image, in a table and in the ROI Manager.

from fijibridge_menu.display import Output, describe, warp_cells
from fijibridge_menu.engines import choose_engine
from fijibridge_menu.inputs import choose_limits, choose_pair
from fijibridge_menu.running import one_message

with one_message("Warping Error"):
    pair = choose_pair(globals())
    limits = choose_limits(globals())
    output = Output(pair.proposal.title, folder)
    warp = choose_engine(engine, globals()).warp(pair, threshold, *limits)
    output.warp(warp, pair.proposal.image)
    settings = [("threshold", threshold), ("max_shrink", max_shrink), ("mask", mask or "")]
    output.table("Warping Error", [describe(pair, engine, warp_cells(warp) + settings)], collect=True)
