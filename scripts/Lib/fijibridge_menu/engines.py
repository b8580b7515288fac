"""The two engines, behind the same four methods. A row is a list of (column, value)."""

from __future__ import unicode_literals

from fijibridge_menu.inputs import script_module
from fijibridge_menu.running import Refusal

NATIVE, NATIVE_AS_TWS, TWS = "native", "native with TWS numbers", "TWS"


def choose_engine(name, parameters):
    """SciJava does not hold a macro or a command line to the dialog's choices, so they are checked here."""
    if name.lower() == TWS.lower():
        return TwsEngine()
    if name.lower() not in (NATIVE, NATIVE_AS_TWS.lower()):
        raise Refusal("The engine is '%s', '%s' or '%s', not '%s'." % (NATIVE, NATIVE_AS_TWS, TWS, name))
    from fijibridge_menu.native import NativeEngine

    return NativeEngine(script_module(parameters).getContext(), "exact" if name.lower() == NATIVE else "tws")


class TwsEngine(object):
    def warp(self, pair, threshold, mask, max_shrink):
        """An `errors.Warp`. A `max_shrink` of 0 is no limit."""
        from fijibridge_menu import tws

        return tws.warp(pair, threshold, mask, max_shrink)

    def evaluate(self, pair, threshold, metrics):
        """A row of the metrics that a string lists."""
        from fijibridge_menu import tws_criteria

        return tws_criteria.evaluate(pair, threshold, metrics or "")

    def sweep(self, pair, start, stop, step, metrics):
        """A row for each threshold, and a row of each metric's best threshold."""
        from fijibridge_menu import tws_criteria

        return tws_criteria.sweep(pair, start, stop, step, metrics or "")

    def batch(self, references, proposals, threshold, metrics):
        """A row for each pair of two `folders.Folder`, and sentences on what was left out."""
        from fijibridge_menu import folders, tws_criteria

        tws_criteria.select(metrics or "")
        return folders.score_pairs(references, proposals, lambda pair: self.evaluate(pair, threshold, metrics))
