import base64
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ssl_mcs.experiment.results import read_experiments
from ssl_mcs.reporting.experiment_views import stress
from ssl_mcs.reporting.replication import findings
from ssl_mcs.reporting.replication.paper_views import Replication
from ssl_mcs.reporting.replication.papers import load_paper, match
from ssl_mcs.reporting.tables import Bold
from tests.helpers import ROOT, cli, typeset

pytestmark = pytest.mark.usefixtures("executor")
NAMES = ["<b>", "a_b & c%", "$x$ \\y", "a|b", "=1+1", "[é] 東", "_NA"]


def copy_results(*names):
    for name in names:
        shutil.copytree(
            ROOT / "results" / name, f"results/{name}", ignore=shutil.ignore_patterns("records")
        )
    return read_experiments(Path("results"), print)


def test_the_papers_report_needs_only_committed_results():
    copy_results("letter", "yeast")
    said = cli("report").stdout
    assert re.search(r"Didaci & Roli 2006: \d+ of 36 figures agree", said)
    assert "feltwell: not run" in said
    assert re.search(r"accuracy of 0.86 is far above the 0.6\d", said)
    stems = [f"didaci-roli-2006-table-{n}" for n in (1, 2, 3, 4)] + [
        f"chen-pan-chen-2017-table-{n}" for n in (1, 2)
    ]
    assert all(
        Path(f"results/report/{stem}.{kind}").exists() for stem in stems for kind in ("md", "csv")
    )
    assert "**18.81**" in Path("results/report/didaci-roli-2006-table-3.md").read_text()
    page = Path("results/report.html").read_text()
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)"', page)
    )
    assert page.index("figures agree") < page.index("<table")
    typeset(f"results/report/{stem}.tex" for stem in stems)


def test_claims_are_computed_from_the_results():
    (experiment,) = copy_results("optdigits")
    paper = load_paper("didaci-roli-2006")
    assert {claim.verdict for claim in findings.claims(Replication(paper, [experiment]))} == {
        "holds"
    }
    experiment.summary["delta_end"] *= -1
    assert {claim.verdict for claim in findings.claims(Replication(paper, [experiment]))} == {
        "contradicted"
    }
    experiment.summary["delta_end_sd"] = 50
    assert {claim.verdict for claim in findings.claims(Replication(paper, [experiment]))} == {
        "not shown"
    }


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [(2.3, "agrees"), (2.4, "differs, same sign"), (-0.1, "differs, other sign")],
)
def test_verdict_on_a_worked_example(ours, verdict):
    # The paper has 1.31. With a spread of 1, the margin is 2.262 × √0.2 = 1.01.
    summary = copy_results("letter")[0].summary.head(1).assign(delta_end=ours, delta_end_sd=1.0)
    cells = match(load_paper("didaci-roli-2006"), summary)
    assert cells.dropna(subset="end")["verdict_delta_end"].tolist() == [verdict]
    assert set(cells[cells["dataset"] == "feltwell"]["verdict_start"]) == {"not run"}


def test_bold_needs_more_than_a_point():
    assert [isinstance(stress(["x"], best, 1.2)[0], Bold) for best in (2.2, 2.21)] == [False, True]


def test_names_stay_text_in_every_format():
    methods = "".join(
        f"  '{name}': {{supervised: {{knn: {{k: {k + 1}}}}}}}\n" for k, name in enumerate(NAMES)
    )
    iris = ROOT / "data" / "iris.csv"
    Path("a.yaml").write_text(
        f"dataset: [bcw, {{name: '../<i>$', file: {iris}}}]\nrepeats: 2\nmethods:\n{methods}"
    )
    cli("run", "a.yaml")
    assert "best mean rank" in cli("report").stdout
    assert sorted(path.name for path in Path().iterdir()) == ["a.yaml", "results"]
    page = Path("results/report.html").read_text()
    assert "<b>" not in page
    assert "<i>" not in page
    assert "no method is shown to be better" in page
    for image in re.findall(r"base64,([^\"]*)", page):
        assert set(NAMES) <= set(ElementTree.fromstring(base64.b64decode(image)).itertext())
    markdown = Path("results/report/comparison-1-ranks.md").read_text()
    assert all(text in markdown for text in ("&lt;b&gt;", r"a\_b &amp; c%", r"\$x\$", r"a\|b"))
    for path in Path("results").rglob("*.csv"):
        assert "'=1+1" in path.read_text()
        assert not re.search("(^|,)=", path.read_text(), re.MULTILINE)
    assert set(read_experiments(Path("results"), print)[0].summary["method"]) == set(NAMES)
    typeset(Path("results").rglob("*.tex"))


def test_an_empty_folder_or_a_foreign_report_is_refused():
    Path("results").mkdir()
    assert "holds no results" in cli("report", status=2).stderr
    copy_results("landsat")
    Path("results/report.html").write_text("mine")
    assert "will not overwrite" in cli("report", status=2).stderr
