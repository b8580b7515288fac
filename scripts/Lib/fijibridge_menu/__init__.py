"""What the commands under Plugins > Fiji Bridge share. This is Jython 2.7, and is installed in Fiji's jars/Lib."""

import sys

from org.python.core import Py

# Fiji gives each run of a script a new interpreter. Carrying our modules over saves a second of imports, keeps what
# Java has compiled of them, and keeps the child process.
_kept = Py.defaultSystemState.modules.setdefault(__name__ + " (kept)", {})
for _name, _module in _kept.items():
    sys.modules.setdefault(_name, _module)


def keep_modules():
    for name, module in sys.modules.items():
        if name.startswith(__name__ + ".") and module is not None:
            _kept.setdefault(name, module)
