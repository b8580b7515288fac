"""The only code that knows Java: finding Fiji, the JVM, conversion, and calls to TWS. Importing it starts nothing."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
