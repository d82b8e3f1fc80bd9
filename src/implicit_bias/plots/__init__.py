"""A function per panel; figures arrange panels."""

import os
import sys
from contextlib import suppress
from importlib import import_module

# Jupyter names its backend to every process that it starts, and Matplotlib refuses to be imported
# where that backend is not installed. Saving a figure needs none.
if "matplotlib" not in sys.modules and (_backend := os.environ.pop("MPLBACKEND", None)):
    try:
        with suppress(ValueError):
            import_module("matplotlib").rcParams["backend"] = _backend
    finally:
        os.environ["MPLBACKEND"] = _backend
