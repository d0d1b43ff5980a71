"""An associative memory that gives back the original from a damaged image or vector."""

import lazy_loader

# Names load on first use, so that the command line starts without numba or SQLAlchemy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
