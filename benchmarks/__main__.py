"""Run the suites named on the command line, or all, and write the manual's tables from the figures.

``SUITE:a,b`` passes arguments to a suite, and ``tables`` measures nothing.
"""

import sys

from benchmarks import figures

SUITES = ["loop", "genetic", "auto", "peers", "estimators", "commands", "scaling"]

if __name__ == "__main__":
    for request in sys.argv[1:] or SUITES:
        name, _, arguments = request.partition(":")
        if name != "tables":
            figures.record(name, *filter(None, arguments.split(",")))
    for page, text in figures.pages().items():
        page.write_text(text, "utf-8")
