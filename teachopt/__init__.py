"""Machine teaching: the fewest examples that make a learner learn.

>>> import teachopt as to
>>> to.teach(to.families.diamonds(4)).size
2
"""

import lazy_loader

__version__ = "0.2.0"

# SciPy and Pyomo take seconds to import, so each name in __init__.pyi loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
