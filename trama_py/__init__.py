"""Training/test splits identical to R's trama.ml, marked against data leakage."""

import lazy_loader

__version__ = "0.3.0"

# The public names are in __init__.pyi. Each loads its layer on first use: the split never loads a model or a file
# format, and the command line can answer --help, or Ctrl-C, before pandas has loaded.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
