import base64
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ssl_mcs.experiment.storage.results import read_experiments
from tests.helpers import ROOT, cli, said_by, typeset

pytestmark = pytest.mark.usefixtures("executor")
NAMES = ["<b>", "a_b & c%", "$x$ \\y", "a|b", "=1+1", "[é] 東", "_NA"]


def test_names_stay_text_in_every_format():
    methods = "".join(
        f"  '{name}': {{supervised: {{knn: {{k: {k + 1}}}}}}}\n" for k, name in enumerate(NAMES)
    )
    iris = ROOT / "data" / "iris.csv"
    Path("a.yaml").write_text(
        f"dataset: [bcw, {{name: '../<i>$', file: {iris}}}]\nrepeats: 2\nmethods:\n{methods}"
    )
    cli("run", "a.yaml")
    assert "best mean rank" in said_by("report")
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


def without_a_key(content):
    """Yield the content without each key in turn, of its own and of its first data set."""
    for key in content:
        yield {other: value for other, value in content.items() if other != key}
    name, facts = next(iter(content["datasets"].items()))
    for key in facts.keys() - {"source"}:
        yield content | {"datasets": {name: {k: v for k, v in facts.items() if k != key}}}
    for key in content["config"].keys() - {"all_labels", "control", "standardise"}:
        yield content | {"config": {k: v for k, v in content["config"].items() if k != key}}


def test_a_manifest_that_lacks_a_key_is_named():
    shutil.copytree(ROOT / "results" / "iris", "results/iris")
    path = Path("results/iris/manifest.json")
    for content in without_a_key(json.loads(path.read_text())):
        path.write_text(json.dumps(content))
        assert f"{path} is damaged" in cli("report", status=2).stderr


def test_an_empty_folder_or_a_foreign_report_is_refused():
    Path("results").mkdir()
    assert "holds no results" in cli("report", status=2).stderr
    shutil.copytree(ROOT / "tests" / "stored" / "format-2", "results/old")
    Path("results/report.html").write_text("mine")
    assert "will not overwrite" in cli("report", status=2).stderr
