"""Run the suites named on the command line, or all, and write the manual's tables from the figures.

``SUITE:a,b`` passes arguments to a suite, and ``tables`` measures nothing. BANKING may name the
file of banking queries, which does not ship with the project.
"""

import os
import sys

from benchmarks import figures

SUITES = ["loop", "learners", "genetic", "peers", "estimators", "commands", "scaling"]
SUITES += ["compare", "auto", "auto_speed", "sizes"]
SUITES += [f"{name}:{os.environ.get('BANKING', '')}" for name in ("mixed", "labelling")]

if __name__ == "__main__":
    for request in sys.argv[1:] or SUITES:
        name, _, arguments = request.partition(":")
        if name != "tables":
            figures.record(name, *filter(None, arguments.split(",")))
    for page, text in figures.pages().items():
        page.write_text(text, "utf-8")
