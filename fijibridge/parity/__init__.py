"""The parity suite: the same calls on TWS and on `fijibridge.tws`, and the grading of other people's ports."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
