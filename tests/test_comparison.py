"""Which methods are compared with which, and what the tests and tables say of them."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats
from statsmodels.stats.multitest import multipletests

import ssl_mcs
from ssl_mcs.experiment.storage.results import read_experiments
from ssl_mcs.reporting import statistics
from ssl_mcs.reporting.comparison import Comparison
from ssl_mcs.reporting.experiment_views import plots, results_table
from ssl_mcs.reporting.grouping import group
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.text_tables import Table
from tests.helpers import blobs, cli, typeset

pytestmark = pytest.mark.usefixtures("executor")
NEAR, BAYES = {"supervised": "knn"}, {"supervised": "naive-bayes"}
GUESS = {"supervised": "sklearn.dummy.DummyClassifier"}


def table(name, seed):
    X, truth, _ = blobs(60, seed=seed, spread=2)
    Path(name).parent.mkdir(exist_ok=True)
    pd.DataFrame(X).add_prefix("x").assign(**{"class": truth}).to_csv(name, index=False)
    return {"file": name}


def tables(count):
    return [table(f"d{seed}.csv", seed) for seed in range(count)]


def study(name, dataset, methods, **keys):
    config = {"name": name, "dataset": dataset, "methods": methods, "all_labels": False}
    config |= {"repeats": 2, "split": {"labelled": 0.5}} | keys
    return ssl_mcs.run(config, jobs=1, plots=False, verbose=False)


def compared():
    groups, remarks = group(read_experiments(Path("results"), print))
    return list(map(Comparison, groups)), " ".join(remarks)


def test_each_labelled_share_has_its_own_comparison():
    summary = study(
        "a", tables(2), {"a": NEAR, "b": BAYES}, split={"labelled": [0.5, 0.2, 30]}
    ).summary
    comparisons, _ = compared()
    assert [c.share for c in comparisons] == ["20% labelled", "50% labelled", "30 labelled rows"]
    for comparison, labelled in zip(comparisons, (8, 21, 30), strict=True):
        errors = summary[summary["labelled"] == labelled].pivot_table("end", "dataset", "method")
        assert comparison.ranks().to_dict() == errors.round(4).rank(axis=1).mean().to_dict()


def test_a_data_set_is_known_by_its_content():
    methods = {"a": NEAR, "b": BAYES}
    first, second = (study(n, table(f"{n}/data.csv", len(n)), methods) for n in ("x", "yy"))
    study("z", table("renamed.csv", 1), methods)
    (comparison,), remarks = compared()
    assert comparison.errors["a"].to_dict() == pytest.approx(
        {"data (x)": first.summary["end"][0], "data (yy)": second.summary["end"][0]}, abs=1e-4
    )
    assert "data and renamed hold the same data, which count once" in remarks
    assert "Different data are called data" in remarks


def test_configs_on_the_same_splits_are_ranked_together_and_the_rest_is_named():
    data = tables(3)
    study("baselines", data, {"a": NEAR, "b": BAYES})
    study("new", data[:2], {"c": GUESS}, control="c")
    study("reseeded", data[:1], {"d": GUESS}, seed=1)
    (together, baselines), remarks = compared()
    assert (together.errors.shape, baselines.errors.shape) == ((2, 3), (3, 2))
    assert (together.controls, baselines.controls) == (["c"], [])
    assert "Left out, for lack of results of c: d2." in together.remarks
    assert "Left out, for lack of results on d2: c." in baselines.remarks
    other_splits = "Left out, as run on other splits of d0 (seed 1, 2 repeats, 18 test rows): d."
    assert other_splits in together.remarks
    assert "In no comparison: d of reseeded" in remarks
    said = cli("report").stdout
    assert other_splits in said
    assert remarks in said


def test_other_splits_of_the_same_data_are_not_further_data_sets():
    for seed in (0, 1):
        study(f"seed-{seed}", tables(2), {"a": NEAR, "b": BAYES}, seed=seed)
    comparisons, _ = compared()
    assert [set(c.cells["experiment"]) for c in comparisons] == [{"seed-0"}, {"seed-1"}]


def test_no_duplicate_wins_silently():
    study("a", tables(1), {"a": NEAR, "b": BAYES})
    shutil.copytree("results/a", "results/a.bak")
    study("a", tables(1), {"a": NEAR, "b": GUESS})
    (comparison,), remarks = compared()
    assert list(comparison.errors) == ["a", "b (a)", "b (a.bak)"]
    assert "a.bak repeats 1 cell of a exactly" in remarks
    assert "a and a.bak ran different versions of b" in remarks


def test_a_name_that_stands_for_different_settings_is_pointed_out():
    for name, data, b in zip("xy", tables(2), (BAYES, GUESS), strict=True):
        study(name, data, {"a": NEAR, "b": b})
    ((comparison,), _) = compared()
    assert comparison.remarks == ["Ranked by name, though settings or code differ by data set: b."]


def test_ours_against_the_rest():
    methods = {"ours": BAYES, "near": NEAR, "guess": GUESS}
    runs = study("a", tables(6), methods, control="ours", split={"folds": 3, "labelled": 0.5}).runs
    errors = runs.pivot_table("end", "dataset", "method").round(4)
    said = cli("report").stdout
    assert f"differ (χ² = {stats.friedmanchisquare(*errors.to_numpy().T).statistic:.2f}" in said
    assert "ours against guess: 6 wins, 0 ties, 0 losses; significantly better" in said
    ranks = errors.rank(axis=1).mean()
    z = (ranks[["near", "guess"]] - ranks["ours"]) / np.sqrt(3 * 4 / (6 * 6))
    control = pd.read_csv("results/report/comparison-1-control.csv")
    expected = multipletests(2 * stats.norm.sf(z.abs()), method="holm")[1]
    assert control["p, Holm"].tolist() == pytest.approx(expected, abs=1e-4)

    ends = runs.query("dataset == 'd0'").pivot_table("end", ["repeat", "fold"], "method")
    lead = ends["guess"] - ends["ours"]
    low, high = stats.t.interval(0.95, 5, lead.mean(), lead.std() * np.sqrt(1 / 6 + 20 / 40))
    intervals = pd.read_csv("results/report/comparison-1-control-intervals.csv")
    shown = [float(figure) for figure in re.findall(r"-?[\d.]+", intervals["guess"][0])]
    assert shown == pytest.approx([lead.mean(), low, high], abs=0.006)

    best = ends.mean().idxmin()
    latex = Path("results/report/comparison-1-errors.tex").read_text()
    (row,) = re.findall(r"^\{d0\}.*", latex, re.MULTILINE)
    assert re.findall(r"\\textbf\{(.*?)\}", row) == [
        rf"{ends[best].mean():.2f}$\pm${ends[best].std():.2f}"
    ]
    assert all(part in latex for part in (r"\toprule", r"\caption{", r"{tab:comparison-1-errors}"))


def test_nothing_is_claimed_unless_friedmans_test_finds_a_difference():
    study("a", tables(2), {"ours": BAYES, "near": NEAR, "guess": GUESS}, control="ours")
    ((comparison,), _) = compared()
    said = " ".join(comparison.conclusions())
    assert "no method is shown to be better" in said
    assert "Holm" not in said
    assert not any("p" in table.header for table in comparison.tables().values())


def test_statistics_equal_scipys_and_statsmodels():
    errors = pd.DataFrame(np.random.default_rng(0).integers(0, 6, (14, 4)) + np.arange(4))
    assert statistics.friedman(errors) == pytest.approx(
        stats.friedmanchisquare(*errors.to_numpy().T)
    )
    assert statistics.friedman(errors * 0) == (0, 1)
    for tests in (statistics.pairwise_tests(errors), statistics.against_control(errors, 1)):
        assert tests["holm"].tolist() == pytest.approx(multipletests(tests["p"], method="holm")[1])
        assert (tests[["wins", "ties", "losses"]].sum(axis=1) == 14).all()


def test_statistics_on_worked_examples():
    assert statistics.corrected_margin(1, 1, 10, 1000, 400) == pytest.approx(
        2.262 * 0.5**0.5, abs=1e-3
    )
    assert statistics.corrected_margin(5, 0, 10, 100, 20) > 5  # one test row of twenty, every time
    assert statistics.critical_difference(14, 4) == pytest.approx(1.25, abs=0.01)  # Demšar 2006
    steps = np.arange(1.0, 9)
    errors = pd.DataFrame({"a": steps, "b": 2 * steps, "c": steps})
    assert statistics.pairwise_tests(errors)["p"].tolist() == pytest.approx([2 / 256, 1, 2 / 256])
    assert statistics.against_control(errors[["a", "b"]], "a")["holm"].item() == 2 / 256
    narrow_wins = pd.DataFrame({"a": 0, "b": [1] * 51 + [-9] * 49})
    assert statistics.against_control(narrow_wins, "a")["z"].item() < -2  # the losses weigh more
    assert statistics.smallest_holm_p(5, 2) > 0.05 > statistics.smallest_holm_p(6, 2)


@pytest.mark.parametrize(
    ("best", "end", "is_marked"), [(0, -5, False), (3, 1, True), (3, 2, False), (0.5, -2, True)]
)
def test_only_an_error_that_fell_and_rose_is_marked(best, end, is_marked):
    study("a", tables(1), {"a": NEAR})
    (experiment,) = read_experiments(Path("results"), print)
    experiment.summary[["delta_best", "delta_end"]] = best, end
    text = results_table(experiment).text()
    assert (f"†{best:.2f}" in text, "† marks" in text) == (is_marked, is_marked)
    assert "*" not in text


def test_each_notation_has_one_meaning_and_a_legend():
    result = study("a", tables(1), {"a": NEAR, "b": GUESS})
    text, cell = " ".join(str(result).split()), result.summary.iloc[0]
    assert f"*{cell['end']:.2f} ± {cell['end_sd']:.2f}" in text
    assert "0.00 [0.00, 0.00]" in text
    for legend in ("* marks the lowest", "± gives the standard deviation", "Brackets hold the 95%"):
        assert legend in text


@pytest.mark.parametrize("options", ["twocolumn", "onecolumn", "12pt"])
def test_tables_of_any_size_fit_an_article(options):
    for n_rows, n_methods in [(3, 2), (3, 5), (12, 8), (70, 20)]:
        header = ["data set", *(f"co-training (alpha={n}), Mixed" for n in range(n_methods))]
        rows = [[f"Data-Set {n}", *["-12.34 ± 10.00"] * n_methods] for n in range(n_rows)]
        latex = Table("Title", header, rows, 1, "Note.").latex(f"t{n_methods}")
        assert latex.count("12.34") == n_rows * n_methods
        Path(f"t{n_methods}.tex").write_text(latex)
    typeset(Path().glob("t*.tex"), options)


def test_plots_of_eight_methods_are_legible_in_one_column():
    methods = {f"nearest-neighbours-{k}": {"supervised": {"knn": {"k": k}}} for k in range(1, 9)}
    study("a", tables(2), methods, split={"labelled": [0.3, 0.5]})
    drawn = plots(read_experiments(Path("results"), print)[0]) | compared()[0][0].plots()
    for stem in ("curves-1-d0", "learning-curve-1-d0", "critical-difference"):
        figures: list[Figure] = []
        Plot("", "", lambda f, s=stem, kept=figures: (drawn[s].draw(f), kept.append(f))).render(
            "png"
        )
        (figure,) = figures
        figure.draw_without_rendering()
        texts = [text for text in figure.findobj(Text) if text.get_text() in methods]
        assert figure.get_figwidth() <= 3.3
        assert len(texts) >= 8
        assert min(text.get_fontsize() for text in texts) >= 8
        assert all(figure.bbox.contains(*c) for t in texts for c in t.get_window_extent().corners())
        for legend in figure.legends:
            assert len({str(line.get_color()) for line in figure.axes[0].lines}) >= 8
            assert not any(legend.get_window_extent().overlaps(a.bbox) for a in figure.axes)
