"""Run the benchmarks named on the command line, or all of them, and print Markdown tables."""

import os
import sys
from importlib import import_module

SUITES = ["loop", "genetic", "auto", "peers", "estimators", "commands", "scaling"]

# Before NumPy loads: everything is timed on one thread.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

if __name__ == "__main__":
    for name in sys.argv[1:] or SUITES:
        suite, _, only = name.partition(":")
        import_module(f"benchmarks.{suite}").main(*filter(None, only.split(",")))
