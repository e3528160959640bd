"""Which methods are compared with which, and what the tests and tables say of them."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy import stats
from statsmodels.stats.multitest import multipletests

import ssl_mcs
from ssl_mcs.experiment.config.plan import make_plan
from ssl_mcs.experiment.config.settings import read_config
from ssl_mcs.experiment.storage.results import read_experiments
from ssl_mcs.reporting import statistics
from ssl_mcs.reporting.comparison import Comparison
from ssl_mcs.reporting.experiment_plots import plots
from ssl_mcs.reporting.experiment_tables import results_table
from ssl_mcs.reporting.grouping import Group, group
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.rank_diagram import cliques
from ssl_mcs.reporting.terminal import for_terminal
from ssl_mcs.reporting.text_tables import Table
from tests.helpers import blobs, cli, said_by, typeset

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
    said = said_by("report")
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


def test_friedmans_test_on_a_published_example():
    # The order of each player's three times in Hollander and Wolfe (1973), page 140, with ties.
    orders = "123 312 132 321 321 123 221 231 321 321 321 "
    orders += "321 312 321 221 132 221 123 321 321 321 221"
    times = pd.DataFrame([list(map(int, order)) for order in orders.split()])
    assert statistics.friedman(times) == pytest.approx((11.143, 0.0038), abs=1e-3, rel=0)


def test_holms_correction_equals_statsmodels():
    errors = pd.DataFrame(np.random.default_rng(0).integers(0, 6, (14, 4)) + np.arange(4))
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
    text = for_terminal(results_table(experiment))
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


def drawn(plot):
    figures = []
    Plot("", "", lambda figure: (plot.draw(figure), figures.append(figure))).render("png")
    figures[0].draw_without_rendering()
    return figures[0]


def test_plots_of_twelve_methods_are_legible_in_one_column_with_the_control_marked():
    methods = {f"nearest-{k}": {"supervised": {"knn": {"k": k}}} for k in range(1, 13)}
    study("a", tables(2), methods, split={"labelled": [0.3, 0.5]}, control="nearest-2")
    found = plots(read_experiments(Path("results"), print)[0]) | compared()[0][0].plots()
    for stem in ("curves-1-d0", "learning-curve-1-d0", "critical-difference"):
        figure = drawn(found[stem])
        texts = [text for text in figure.findobj(Text) if text.get_text().startswith("nearest")]
        names = {" ".join(text.get_text().split()) for text in texts}
        assert names == set(methods) - {"nearest-2"} | {"nearest-2 (control)"}
        assert figure.get_figwidth() <= 3.3
        assert min(text.get_fontsize() for text in texts) >= 8
        boxes = [text.get_window_extent() for text in texts]
        assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
        for legend in figure.legends:
            assert len({str(line.get_color()) for line in figure.axes[0].lines}) >= 12
            assert figure.axes[0].get_ylabel() == "Test error (%)"
            assert not any(legend.get_window_extent().overlaps(a.bbox) for a in figure.axes)


def test_a_bar_joins_each_widest_run_of_methods_that_are_not_told_apart():
    ranks = pd.Series([1.0, 1.5, 2.2, 2.4, 5.0])
    assert cliques(ranks, 1.0) == [(1.0, 1.5), (1.5, 2.4)]


@pytest.mark.parametrize("options", ["twocolumn", "onecolumn", "12pt"])
def test_forty_data_sets_by_eleven_methods_fit_one_page(options):
    study("a", tables(1), {"a": NEAR, "b": BAYES})
    [one], _ = group(read_experiments(Path("results"), print))
    names = [f"single-self-training (k={k})" for k in range(11)]
    cells = [
        one.cells[:1].assign(name=m, dataset=f"contraceptive-{d}") for d in range(40) for m in names
    ]
    latex = Comparison(Group("", pd.concat(cells), []))._main_table("end", "Title", 2).latex("t")
    assert (latex.count(r"\toprule"), latex.count("contraceptive")) == (1, 40)
    Path("t.tex").write_text(latex)
    typeset(["t.tex"], options)


def test_only_the_named_methods_are_compared():
    methods = {"ours": BAYES, "near": NEAR, "guess": GUESS}
    study("a", tables(6), methods, control="ours")
    cli("report")
    main = Path("results/report/comparison-1-control.csv").read_text()
    ablation = {"ablation": {"supervised": "knn", "sweep": {"k": [3, 5]}}}
    study("a", tables(6), methods | ablation, control="ours")
    cli("report")
    assert Path("results/report/comparison-1-control.csv").read_text() != main
    assert "3 methods on 6" in said_by("report", *(f"--method={name}" for name in methods))
    assert Path("results/report/comparison-1-control.csv").read_text() == main
    study(
        "0-first", tables(2), {"other": NEAR}, split={"labelled": 21}
    )  # the same rows, as a count
    cli("report", *(f"--method={name}" for name in methods))
    assert Path("results/report/comparison-1-control.csv").read_text() == main
    assert "3 methods on 6" in said_by("report", "--method=ours", "--method=ablation")
    assert "Did you mean 'near'" in cli("report", "--method=naer", status=2).stderr
    assert "two methods or more" in cli("report", "--method=near", status=2).stderr


def test_a_data_set_that_is_alone_with_its_share_is_named():
    odd = table("odd.csv", 9) | {"split": {"labelled": 0.4}}
    study("a", [*tables(2), odd], {"a": NEAR, "b": BAYES})
    assert "Left out, as it has 40% labelled: odd." in said_by("report")


def test_of_two_methods_the_one_that_the_test_favours_is_named():
    study("a", tables(1), {"a": NEAR, "b": BAYES})
    [one], _ = group(read_experiments(Path("results"), print))
    leads = [0.01] * 21 + [-9] * 19
    cells = [one.cells.assign(dataset=str(n), end=[20, 20 + lead]) for n, lead in enumerate(leads)]
    comparison = Comparison(Group("", pd.concat(cells), []))
    assert comparison.conclusions()[0] == "b is significantly better than a."
    assert "thick bar" not in comparison.plots()["critical-difference"].note


def test_a_sweep_of_a_baseline_reaches_its_member_and_keeps_equal_numbers_apart():
    bagging = {
        "sklearn.ensemble.BaggingClassifier": {"estimator": "sklearn.tree.ExtraTreeClassifier"}
    }
    methods = {"bag": {"supervised": bagging, "sweep": {"estimator__max_features": [1, 1.0]}}}
    plan = make_plan(*read_config({"dataset": "iris", "methods": methods}))
    specs = [runs.tasks[0].spec["params"]["estimator"]["params"] for runs in plan.cells.values()]
    assert [repr(spec["estimator"]["params"]["max_features"]) for spec in specs] == ["1", "1.0"]
    assert study("a", tables(1), methods).summary["estimator__max_features"].tolist() == [
        "1",
        "1.0",
    ]


def test_a_swept_parameter_reaches_the_members_and_gets_a_column_and_a_plot():
    methods = {
        "tri-training": {"estimator": "knn", "sweep": {"estimator__k": [1, 5]}},
        "co-training": {"sweep": {"estimator__k": [5], "rule": ["vote"]}},
        "direct": {"method": "tri-training", "estimator": {"knn": {"k": 5}}},
        "fine": {"supervised": "logistic", "sweep": {"C": [1e-6, None]}},
    }
    study("a", tables(1), methods, ensembles={"mixed": ["knn", "tree"]})
    summary = pd.read_csv("results/a/summary.csv", keep_default_na=False, dtype=str)
    assert summary["estimator__k"].tolist() == ["1", "5", "5", "", "", ""]
    assert (summary["param_rule"][2], summary["C"][4:].tolist()) == ("vote", ["1e-06", "None"])
    assert summary["end"][1] == summary["end"][3] != summary["end"][0]
    found = plots(read_experiments(Path("results"), print)[0])
    line = drawn(found["sweep-estimator-k"]).axes[0].lines[0]
    assert line.get_xydata() == pytest.approx(
        summary[["estimator__k", "end"]][:2].astype(float), abs=1e-4
    )
    assert set(found) == {"curves", "sweep-estimator-k", "sweep-c"}
    for settings, cause in [({}, "needs estimator"), ({"estimator": "tree"}, "parameter 'k'")]:
        with pytest.raises(ValueError, match=cause):
            study("b", tables(1), {"tri-training": settings | {"sweep": {"estimator__k": [1]}}})


def with_blanks(name, n_labelled, n_rows=200):
    X, _, y = blobs(n_rows, n_labelled=n_labelled, seed=len(name), spread=2)
    pd.DataFrame(X).assign(**{"class": pd.Series(y).mask(y < 0)}).to_csv(name, index=False)
    return {"file": name}


@pytest.mark.parametrize("version", [2, 3])
def test_blank_rows_are_no_resampled_rows_and_lower_the_labelled_share(version):
    data = [with_blanks("few.csv", 20), with_blanks("more.csv", 60)]
    study("a", data, {"a": NEAR, "b": BAYES}, split={"test": 0.3})
    if version == 2:
        manifest = json.loads(Path("results/a/manifest.json").read_text())
        Path("results/a/manifest.json").write_text(json.dumps(manifest | {"format": 2}))
        summary = pd.read_csv("results/a/summary.csv").assign(labelled_share=1.0)
        summary.to_csv("results/a/summary.csv", index=False)
    comparisons, _ = compared()
    assert [c.share for c in comparisons] == [f"{n}% labelled in the file" for n in (10, 30)]
    assert [c.cells["n_train"].iloc[0] for c in comparisons] == [14, 42]


def test_a_figure_is_rounded_once_and_alike_by_run_and_report(monkeypatch):
    errors = iter([30 - 10.60498 / 2**0.5, 30 + 10.60498 / 2**0.5])
    monkeypatch.setattr("ssl_mcs.experiment.tasks.measure", lambda *_: (next(errors), 0, 0, 0))
    assert "30.00 ± 10.60" in str(study("a", tables(1), {"a": NEAR}))
    cli("report")
    assert "30.00 ± 10.60" in Path("results/report.html").read_text()


def test_the_terminals_table_fits_100_columns_whatever_the_names():
    methods = {"a method " * 20: NEAR, "東" * 60: BAYES, "co-training": {}}
    result = study("a", tables(2), methods, ensembles={"e" * 60: ["knn", "tree"]})
    assert max(map(len, str(result).replace("東", "xx").splitlines())) <= 100
    assert all(f"{end:.2f} ±" in str(result) for end in result.summary["end"])
