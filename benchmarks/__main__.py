"""Run the suites named on the command line, or all, and write the manual's tables from the figures.

``SUITE:a,b`` passes arguments to a suite, and ``tables`` measures nothing. BANKING may name the
file of banking queries, which does not ship with the project.
"""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks import figures

BANKING = os.environ.get("BANKING", "")
# These measure errors, or CPU time on one thread, and so run two at a time. The longest is first.
SIDE_BY_SIDE = [
    "labelling",
    "asking",
    "few_labels",
    "peers",
    f"mixed:{BANKING}",
    "auto",
    "sizes",
    "loop",
]
SIDE_BY_SIDE += ["genetic", "learners"]
ALONE = ["estimators", "commands", "scaling", "compare", "co_forest", "study"]

if __name__ == "__main__":
    if not sys.argv[1:]:
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            list(pool.map(figures.run, SIDE_BY_SIDE))
    for request in sys.argv[1:] or ALONE:
        figures.run(request)
    for page, text in figures.pages().items():
        page.write_text(text, "utf-8")
