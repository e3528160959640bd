"""Every measured figure that the manual shows follows from the committed raw figures."""

import re

from benchmarks import figures
from ssl_mcs.experiment.storage.results import read_experiment
from ssl_mcs.reporting.experiment_tables import brief_table
from ssl_mcs.reporting.terminal import for_terminal
from tests.helpers import ROOT


def test_the_manuals_tables_and_the_readmes_headlines_are_written_from_the_figures():
    for page, text in figures.pages().items():
        assert page.read_text("utf-8") == text, "run: make bench SUITES=tables"


def test_the_readme_shows_what_the_letter_run_prints():
    readme = (ROOT / "README.md").read_text("utf-8")
    (shown,) = re.findall(r"letter.yaml\n(.*?)```", readme, re.DOTALL)
    assert shown == for_terminal(brief_table(read_experiment(ROOT / "results" / "letter")))


def test_the_seed_0_figures_are_those_of_the_committed_results():
    ours = figures.load("fidelity").query("source == 'ours' and seed == 0")
    readings = figures.load("readings").query("reading == 'toolbox'")
    for name in ours["dataset"].unique():
        ends = read_experiment(ROOT / "results" / name).summary["end"].to_numpy()
        for table in (ours, readings):
            assert abs(table[table["dataset"] == name]["end"] - ends).max() < 0.001
