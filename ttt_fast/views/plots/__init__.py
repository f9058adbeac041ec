"""Each result as a picture, drawn with matplotlib."""

import os
import sys
from contextlib import suppress

# A notebook's shell names a backend that may not be installed here, and then matplotlib refuses to be imported.
# Plots go straight to files and need no backend. The setting is handed on, if it is valid, for the user's own plots.
if "matplotlib" not in sys.modules and os.environ.get("MPLBACKEND"):
    _backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = _backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = _backend
