"""Everything that touches Java: locating an installation, starting it, and asking TWS. Importing it starts nothing."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
