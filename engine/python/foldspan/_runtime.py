"""Loads a conda environment's C++ runtime before the engine can load the system's.

A process gets only one, and the environment's SciPy needs its own, which is newer.
"""

import ctypes
import sys
from pathlib import Path

if (runtime := Path(sys.base_prefix, "lib", "libstdc++.so.6")).exists():
    ctypes.CDLL(str(runtime))
