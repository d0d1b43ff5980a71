"""Run the benchmarks that are named, or all of them."""

import importlib
import platform
import sys

from learning.runtime import CORES

NAMES = (
    "recall",
    "honesty",
    "rules",
    "repair",
    "speed",
    "chroma",
    "engine",
    "dense",
    "bipolar",
    "projection",
    "multiplicative",
    "denoise",
    "blind",
    "memory",
    "exact",
    "interfaces",
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"there is no benchmark {min(unknown)!r}; choose from {', '.join(NAMES)}")
print(f"{CORES} cores, {platform.machine()}, Python {platform.python_version()}")
for name in sys.argv[1:] or NAMES:
    benchmark = importlib.import_module(f"benchmarks.{name}")
    print(f"\n{name}: {benchmark.__doc__}\n")
    benchmark.main()
