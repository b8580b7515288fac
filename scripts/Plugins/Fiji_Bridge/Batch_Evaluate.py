#@ File (label="Folder of references", style="directory") references
#@ String (label="Object in the reference", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) reference_class
#@ File (label="Folder of proposals", style="directory") proposals
#@ String (label="Object in the proposal", description="Empty: as the values suggest. Or a class or channel, by name or from 1; low or high; binary, probability, labels or raw.", required=false, persist=false) proposal_class
#@ Double (label="Threshold", description="The proposal is object above this: 0 to 1, whatever its type.", value=0.5, stepSize=0.05, style="format:0.0#####", required=false) threshold
#@ String (label="Metrics", description="Names with commas, or all. Empty: a usual few.", required=false, persist=false) metrics
#@ String (label="Engine", choices={"native", "native with TWS numbers", "TWS"}, value="native", required=false) engine
#@ File (label="Also save in", style="directory", required=false, persist=false) folder

# Criteria for each pair of files in two folders. The log names every file that failed or has no partner.

from fijibridge_menu.display import Output
from fijibridge_menu.engines import choose_engine
from fijibridge_menu.folders import choose_folders
from fijibridge_menu.running import one_message
from ij import IJ

with one_message("Batch Evaluate"):
    folders = choose_folders(globals())
    output = Output(proposals.getName(), folder)
    rows, notes = choose_engine(engine, globals()).batch(folders[0], folders[1], threshold, metrics)
    source = [("proposals", proposals.getPath()), ("engine", engine), ("threshold", threshold)]
    output.table("Batch Evaluate", [row + source for row in rows], collect=True)
    for note in notes:
        IJ.log(note)
