"""The raw figures of each suite, and the manual's tables that are written from them.

A suite is a module of this package with three names:

- ``measure(*arguments)`` yields a dictionary for each row of raw figures;
- ``KEY`` lists the columns that identify a row, so that a partial run renews only its own rows;
- ``tables(figures)`` turns all the rows into data frames of text, by name.

A page of the manual shows a table between ``<!-- table: NAME -->`` and ``<!-- /table -->``. Suites
import their peers inside `measure`, so that writing the tables needs none of them.
"""

import re
from importlib import import_module
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parent.parent
FIGURES = ROOT / "benchmarks" / "figures"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def suite(name):
    return import_module(f"benchmarks.{name}")


def path_of(name):
    return getattr(suite(name), "PATH", FIGURES / f"{name}.csv")


def load(name):
    return pd.read_csv(path_of(name))


def record(name, *arguments):
    """Run a suite, and store each row as it comes."""
    path, key = path_of(name), suite(name).KEY
    rows = load(name).to_dict("records") if path.exists() else []
    by_key = {tuple(str(row[k]) for k in key): row for row in rows}
    path.parent.mkdir(exist_ok=True)
    for row in suite(name).measure(*arguments):
        print(name, row, flush=True)
        by_key[tuple(str(row[k]) for k in key)] = row
        pd.DataFrame(by_key.values()).to_csv(path, index=False, float_format="%.6g")


def run(request):
    name, _, arguments = request.partition(":")
    if name != "tables":
        record(name, *filter(None, arguments.split(",")))


def markdown(table):
    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "".join("| " + " | ".join(map(str, row)) + " |\n" for row in rows)


def pages():
    """Return the text of each page of the manual, with its tables written afresh."""
    tables = {"headlines": suite("headlines").headlines()}
    for name in ["readings", *(path.stem for path in FIGURES.glob("*.csv"))]:
        if path_of(name).exists():
            tables |= suite(name).tables(load(name))
    return {
        page: re.sub(
            r"(<!-- table: (\S+) -->\n).*?(?=<!-- /table -->)",
            lambda found: f"{found[1]}\n{markdown(tables[found[2]])}\n",
            page.read_text("utf-8"),
            flags=re.DOTALL,
        )
        for page in PAGES
    }
