"""What the report says of the papers, and which results it takes for theirs."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssl_mcs.experiment.config.published import load_paper
from ssl_mcs.experiment.storage.results import read_experiments
from ssl_mcs.reporting.experiment_tables import brief_table
from ssl_mcs.reporting.replication.agreement import judge, perfect_gap, standard_error
from ssl_mcs.reporting.replication.claims import judge_claims
from ssl_mcs.reporting.replication.papers import fidelity, match
from ssl_mcs.reporting.replication.replications import replications
from ssl_mcs.reporting.summaries import has_rebound
from ssl_mcs.reporting.terminal import for_terminal
from tests.helpers import ROOT, cli, said_by, typeset

pytestmark = pytest.mark.usefixtures("executor")
PAPER = load_paper("didaci-roli-2006")


def copy_results(*names):
    for name in names:
        ignored = shutil.ignore_patterns("records")
        shutil.copytree(ROOT / "results" / name, f"results/{name}", ignore=ignored)
    return read_experiments(Path("results"), print)


def test_the_papers_report_needs_only_committed_results_and_explains_itself():
    copy_results("bcw", "yeast")
    said = said_by("report")
    assert re.search(r"Of 54 published figures: agrees \d+, cannot tell \d+, differs \d+", said)
    assert re.search(r"median gap .* a perfect replication would be about 0\.\d\d", said)
    assert re.search("toolbox reading.*adopted after comparison with the published", said)
    assert "Not run: Feltwell" in said
    differences = "".join(path.read_text() for path in Path("results").glob("*/*differences.csv"))
    assert re.search(r"Yeast,0,0,3,.* reaches 86\.0, above our 6\d\.\d with every", differences)
    assert re.search(r"BCW, Parzen.* start at 3\.0 and 13\.0", differences)
    assert "**18.81**" in Path("results/report/didaci-roli-2006-table-3.md").read_text()
    table = pd.read_csv("results/report/didaci-roli-2006-table-3.csv")
    assert table.shape == (27, 14)
    assert table.loc[1, ["Self-training, Δend, paper", "data set"]].tolist() == [
        2.65,
        "BCW, Parzen",
    ]
    assert "plain quota" in Path("results/report/didaci-roli-2006-readings.md").read_text()
    page = Path("results/report.html").read_text()
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(link.startswith(("data:", "#")) for link in links)
    assert page.index("published figures") < page.index("<table")
    assert "Comparison" not in page
    assert Path("results/report/didaci-roli-2006-table-3.tex").read_text().count("toprule") == 1
    typeset(Path("results/report").glob("*.tex"))


@pytest.mark.parametrize("name", ["letter", "gaussian", "optdigits", "ionosphere", "landsat"])
def test_the_terminals_table_of_a_bundled_config_fits_100_columns(name):
    text = for_terminal(brief_table(*copy_results(name)))
    assert max(map(len, text.splitlines())) <= 100
    assert ("✓ agrees" in text) == (name != "landsat")


def test_a_figure_agrees_only_if_it_is_near_and_within_its_margin():
    ours = pd.Series([86.1, 78.0, 78.1, 77.0, 77.0, np.nan])
    verdicts = judge(ours, pd.Series([76.0] * 6), pd.Series([11.5, 5, 5, 0.9, np.nan, 5]))
    assert verdicts.tolist() == [
        "cannot tell",
        "agrees",
        "cannot tell",
        "differs",
        "cannot tell",
        "not run",
    ]


def test_a_perfect_replications_gap_is_the_median_of_its_chance_gaps():
    errors = np.array([0.2, 1, 3])
    gaps = np.abs(np.random.default_rng(0).normal(0, errors, (100_000, 3)))
    assert perfect_gap(pd.Series(errors)) == pytest.approx(np.median(gaps), abs=0.01)


def test_claims_are_computed_from_the_results():
    (experiment,) = copy_results("optdigits")

    def verdicts():
        return {claim.verdict for claim in judge_claims(*replications(PAPER, [experiment]))}

    assert verdicts() == {"holds"}
    experiment.summary["delta_end"] *= -1
    assert verdicts() == {"contradicted"}
    experiment.summary["delta_end_sd"] = 50
    assert verdicts() == {"not shown"}


def test_the_margin_on_worked_examples():
    # With 10 repeats on each side. Of a variance of 4, none, 1 or all is the split's.
    errors = standard_error(2.0, 10, 10, np.array([0, 1, 9]))
    assert errors == pytest.approx(np.sqrt([0.8, 0.4 + 1 + 0.3, 4.4]), abs=1e-3)


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [(4.2, "agrees"), (4.4, "differs"), (-0.1, "differs")],
)
def test_a_test_set_that_came_with_the_data_adds_no_luck(ours, verdict):
    # The paper has 3.29. With a spread of 1, the margin is 2.262 × √0.2 = 1.01.
    (replication,) = replications(PAPER, copy_results("optdigits"))
    cells = match(PAPER, replication.summary.head(1).assign(delta_end=ours, delta_end_spread=1.0))
    assert cells.dropna(subset="end")["verdict_delta_end"].tolist() == [verdict]
    assert set(cells[cells["dataset"] == "feltwell"]["verdict_start"]) == {"not run"}


@pytest.mark.parametrize(
    ("name", "shift"), [("letter", 3), ("optdigits", 3), ("bcw", 8), ("gaussian", 12)]
)
def test_our_own_figures_agree_until_they_are_shifted_by_several_points(name, shift):
    (replication,) = replications(PAPER, copy_results(name))
    ours = replication.summary[[*PAPER.keys, *PAPER.measures]].assign(table="3")

    def share_agreeing(points):
        paper = type(PAPER)(PAPER.name, PAPER.facts, ours.assign(**ours[PAPER.measures] + points))
        result = fidelity(paper, match(paper, replication.summary))
        return 1 - result.counts["differs"] / result.n_figures

    assert share_agreeing(0) == 1
    assert share_agreeing(shift) < 0.25


@pytest.mark.parametrize(
    ("best", "end", "is_bold"), [(2.2, 1.2, False), (2.21, 1.2, True), (0, -3, False)]
)
def test_bold_marks_an_error_that_fell_and_rose_by_more_than_a_point(best, end, is_bold):
    assert has_rebound(best, end) == is_bold


def test_other_settings_and_copies_are_shown_by_name_and_never_take_the_headline():
    copy_results("bcw")
    headline = cli("report").stdout.split("\n\n")[0].strip()
    shutil.copytree("results/bcw", "results/a-copy")
    text = (ROOT / "configs" / "bcw.yaml").read_text().replace("test: 0.3", "test: 0.7")
    Path("aaa.yaml").write_text(text.replace("0.05", "[20, 30]") + "all_labels: false\n")
    cli("run", "aaa.yaml", "bcw-plain", "--repeats", 1)
    said = cli("report").stdout
    assert said.split("\n\n")[0] == headline
    assert re.findall(r"Roli 2006 \((.*)\):", said) == [
        "a-copy",
        "plain reading",
        "aaa, 20 labelled",
        "aaa, 30 labelled",
    ]
    assert said.count("not the bundled settings") == 2
