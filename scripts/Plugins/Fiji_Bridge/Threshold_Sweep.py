#@ ImagePlus (label="Reference", required=false) reference
#@ Boolean (label="or the ROI Manager", description="Each area ROI is one object on its slice.", value=false, persist=false, required=false) use_roi_manager
#@ File (label="or a file", description="An image, or a RoiSet.zip.", required=false, persist=false) reference_file
#@ String (label="Object in the reference", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) reference_class
#@ ImagePlus (label="Proposal", required=false) proposal
#@ File (label="or a file", required=false, persist=false) proposal_file
#@ String (label="Object in the proposal", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) proposal_class
#@ Double (label="From threshold", value=0, stepSize=0.05, style="format:0.0#####", required=false) start
#@ Double (label="To threshold", value=1, stepSize=0.05, style="format:0.0#####", required=false) stop
#@ Double (label="Step", value=0.05, stepSize=0.01, style="format:0.0#####", required=false) step
#@ String (label="Metrics", description="Names with commas, or all. Empty: a usual few.", required=false, persist=false) metrics
#@ String (label="Engine", choices={"native", "native with TWS numbers", "TWS"}, value="native", required=false) engine
#@ String (label="Annotated region", description="Empty: everywhere. Or an open image's title, a file, 'selection' or 'ROI Manager'.", required=false, persist=false) region
#@ File (label="Also save in", style="directory", required=false, persist=false) folder

# Criteria of a probability map over thresholds: a plot, its table, and each criterion's best threshold.

from fijibridge_menu.display import Output, describe
from fijibridge_menu.engines import choose_engine
from fijibridge_menu.inputs import choose_pair
from fijibridge_menu.running import one_message

with one_message("Threshold Sweep"):
    pair = choose_pair(globals())
    output = Output(pair.proposal.title, folder)
    rows, best = choose_engine(engine, globals()).sweep(pair, start, stop, step, metrics)
    output.table("Threshold Sweep", rows)
    output.table("Best Thresholds", [describe(pair, engine, best)], collect=True)
    output.plot(rows)
