#!Python (scyjava)
#@script(language="Python (pyimagej)")
#@script(language="Python")
#@ ImagePlus (label="Reference") reference
#@ ImagePlus (label="Proposal") proposal
#@ Double (label="Threshold", value=0.5, stepSize=0.05, style="format:0.0#####") threshold
#@ Integer (label="Largest shrink (0: no limit)", value=0, min=0) max_shrink
#@output Double error
#@output String counts
#@output ImagePlus warped
#@output ImagePlus types

# The warping error from the native engine, for the script editor of a Fiji in Python mode.
# The first three lines choose CPython, which has another name in each version of Fiji.

from scyjava import jimport

import fijibridge as fb
from fijibridge.fiji import to_imageplus

if reference.equals(proposal):
    raise fb.InputError("The reference and the proposal are the same image; choose two images.")

# Parameters arrive as Java objects.
result = fb.warping_error(
    reference, proposal, threshold=float(threshold), max_shrink=int(max_shrink) or None
)
error = jimport("java.lang.Double")(result.error)  # a Python float would come back rounded to 32 bits
counts = ", ".join(f"{name} {count}" for name, count in result.counts.items())
warped = to_imageplus(result, "warped")
types = to_imageplus(result, "types")
