"""Methods side by side at one labelled share: their errors, ranks, and tests against a control."""

from functools import cached_property

import numpy as np
import pandas as pd

from ssl_mcs.errors import counted, listing
from ssl_mcs.reporting import statistics
from ssl_mcs.reporting.grouping import Group
from ssl_mcs.reporting.notation import MISSING, interval, number, p_value, with_best_bold
from ssl_mcs.reporting.plotting import Plot
from ssl_mcs.reporting.rank_diagram import rank_diagram
from ssl_mcs.reporting.statistics import LEVEL
from ssl_mcs.reporting.text_tables import Table

_MOST_PAIRED = 30
_MEASURES = {
    "end": "error",
    "transductive_error": "transductive error",
    "kappa": "kappa",
    "balanced_error_end": "balanced error",
    "macro_f1_end": "macro-F1",
}
_HIGHER_IS_BETTER = ("kappa", "macro_f1_end")
_MAIN_TABLES = {
    "errors": ("end", "Test error in percent", 2),
    "transductive-errors": ("transductive_error", "Error on the unlabelled rows in percent", 2),
    "kappas": ("kappa", "Cohen's kappa on the test rows", 3),
}
_VERDICTS = {
    "better": "significantly better",
    "worse": "significantly worse",
    "not shown": "no significant difference",
}


class Comparison:
    """The views of a group. Its tests take one mean test error from each data set."""

    def __init__(self, group: Group) -> None:
        self.share, self.cells, self.remarks = group.share, group.cells, group.remarks
        self.errors = self.means("end")
        self.controls = list(self.cells["name"][self.cells["is_control"]].unique())

    def means(self, measure: str) -> pd.DataFrame:
        """Return a measure as data sets × methods."""
        table = self.cells.pivot(index="dataset", columns="name", values=measure)
        return table.loc[self.cells["dataset"].unique(), self.cells["name"].unique()]

    def ranks(self, measure: str = "end") -> pd.Series:
        """Return the mean ranks, or NaN for all if any figure is missing."""
        means = self.means(measure).astype(float)
        ranks = means.rank(axis=1, ascending=measure not in _HIGHER_IS_BETTER).mean()
        return ranks.mask(np.full(len(ranks), means.isna().any(axis=None)))

    @property
    def title(self) -> str:
        return f"{self.errors.shape[1]} methods on {listing(self.errors.index)}, with {self.share}"

    @cached_property
    def omnibus(self) -> tuple[bool, str]:
        """Whether the methods differ at all, which every later claim needs, and that in words."""
        if len(self.errors) == 1:
            return False, "One data set is too few for a test across data sets."
        if self.errors.shape[1] == 2:
            p = statistics.pairwise_tests(self.errors)["p"].item()
            test, figures = "Wilcoxon's signed-rank test", f"p = {p_value(p)}"
        else:
            chi2, p = statistics.friedman(self.errors)
            test, figures = "Friedman's test", f"χ² = {chi2:.2f}, p = {p_value(p)}"
        if p < LEVEL:
            return True, f"{test} finds that the methods differ ({figures})."
        return False, f"{test} finds no difference ({figures}), so no method is shown to be better."

    def conclusions(self) -> list[str]:
        """Say which method ranks first, and what the tests make of that."""
        ranks = self.ranks()
        first = ranks.index[ranks == ranks.min()]
        best = f"the best mean rank, {ranks.min():.2f}"
        if len(self.errors) == 1:
            best = f"the lowest test error, {self.errors.min(axis=None):.2f}%"
        said = [f"{' and '.join(first)} {'has' if len(first) == 1 else 'share'} {best}."]
        said.append(self.omnibus[1])
        for control in self.controls:
            said += [
                f"{control} against {name}: "
                + f"{counted(test.wins, 'win')}, {counted(test.ties, 'tie')}, "
                + counted(test.losses, "loss", "losses")
                + (
                    f"; {_VERDICTS[test.verdict]} (Holm's p = {p_value(test.holm)})."
                    if self.omnibus[0]
                    else "."
                )
                for name, test in self._against(control).iterrows()
            ]
        return said + self.remarks

    def tables(self) -> dict[str, Table]:
        """Return the tables by the stems of their file names."""
        found = {stem: self._main_table(*about) for stem, about in _MAIN_TABLES.items()}
        for place, control in enumerate(self.controls, 1):
            stem = "control" if place == 1 else f"control-{place}"
            found[stem] = self._control_table(control)
            found[f"{stem}-intervals"] = self._intervals_table(control)
        found["ranks"] = self._ranks_table()
        if len(self.errors) > 1:
            found["pairwise-tests"] = self._pairs_table()
        return found

    def plots(self) -> dict[str, Plot]:
        """Return the plots by the stems of their file names."""
        if len(self.errors) == 1:
            return {}
        gap = statistics.critical_difference(*self.errors.shape) if self.omnibus[0] else None
        title = f"Mean ranks, with {self.share}"
        return {"critical-difference": rank_diagram(title, self.ranks(), gap, self.omnibus[1])}

    def _main_table(self, measure: str, title: str, decimals: int) -> Table:
        means, spreads = self.means(measure), self.means(f"{measure}_sd")
        rows = []
        for name, own in means.iterrows():
            texts = [number(mean, spreads.at[name, m], decimals) for m, mean in own.items()]
            rows.append([name, *with_best_bold(texts, lowest=measure not in _HIGHER_IS_BETTER)])
        if len(rows) > 1:
            rows.append(["mean rank", *with_best_bold([*map(number, self.ranks(measure))])])
        counts = sorted(self.cells["ends"].map(len).unique())
        note = f"Mean ± standard deviation over {' or '.join(map(str, counts))} runs."
        note += f" {MISSING} was not measured." * bool(means.isna().any(axis=None))
        title = f"{title}, with {self.share}"
        return Table(title, ["data set", *means], rows, 1, note, "the best of each row")

    def _against(self, control: str) -> pd.DataFrame:
        tests = statistics.against_control(self.errors, control)
        verdicts = np.where(tests["z"] > 0, "better", "worse")
        return tests.assign(verdict=np.where(tests["holm"] < LEVEL, verdicts, "not shown"))

    def _control_table(self, control: str) -> Table:
        ranks, (is_tested, omnibus) = self.ranks(), self.omnibus
        header = ["against", "mean rank", "wins", "ties", "losses"]
        header += ["p", "p, Holm", "result"] * is_tested
        rows = []
        for name, test in self._against(control).iterrows():
            row = [name, number(ranks[name]), *map(str, test[["wins", "ties", "losses"]])]
            rows.append([*row, p_value(test.p), p_value(test.holm), test.verdict][: len(header)])
        note = (
            f"Wins are the data sets where {control}, whose mean rank is {ranks[control]:.2f}, has "
            f"the lower test error. {omnibus}"
        )
        if is_tested:
            note += f" The result says if {control} is better or worse at the 5% level."
            note += " p is that of the z test on mean ranks." * (len(rows) > 1)
        return Table(f"{control} against the rest, with {self.share}", header, rows, 1, note)

    def _intervals_table(self, control: str) -> Table:
        ends, rows = self.means("ends"), []
        others = ends.columns.drop(control)
        for cell in self.cells[self.cells["name"] == control].itertuples():
            leads = pd.DataFrame(ends.loc[cell.dataset, others].to_dict()).sub([*cell.ends], axis=0)
            margins = statistics.corrected_margin(
                leads.mean(), leads.std(), len(leads), cell.n_train, cell.n_test, cell.folds
            )
            rows.append([cell.dataset, *map(interval, leads.mean(), margins)])
        note = (
            f"Each method's test error less that of {control}, in points: a positive figure "
            f"favours {control}. Brackets hold the paired 95% interval, corrected for overlapping "
            "splits but not for the number of comparisons."
        )
        title = f"The lead of {control} on each data set, with {self.share}"
        return Table(title, ["data set", *others], rows, 1, note)

    def _ranks_table(self) -> Table:
        order = self.ranks().sort_values(kind="stable").index
        columns = [with_best_bold([*map(number, self.ranks(m)[order])]) for m in _MEASURES]
        rows = [list(row) for row in zip(order, *columns, strict=True)]
        note = f"By each measure, over {counted(len(self.errors), 'data set')}; 1 is best."
        note += f" {MISSING} was not measured everywhere." * any(MISSING in c for c in columns)
        header = ["method", *_MEASURES.values()]
        return Table(
            f"Mean ranks, with {self.share}", header, rows, 1, note, "the best of each column"
        )

    def _pairs_table(self) -> Table:
        errors = self.errors[self.ranks().sort_values(kind="stable").index[:_MOST_PAIRED]]
        is_tested, note = self.omnibus
        header = ["method", "against", "wins", "ties", "losses", *["p", "p, Holm"] * is_tested]
        rows = [
            [*map(str, pair), p_value(p), p_value(holm)][: len(header)]
            for *pair, p, holm in statistics.pairwise_tests(errors).itertuples(index=False)
        ]
        if errors.shape != self.errors.shape:
            note += f" These are the best {_MOST_PAIRED} methods."
        if is_tested:
            note += " p is that of Wilcoxon's signed-rank test, on one mean error a data set."
            if statistics.smallest_holm_p(*errors.shape) > LEVEL:
                note += (
                    f" With {len(errors)} data sets and {len(rows)} pairs, the corrected test "
                    "cannot reach 0.05, however large the differences."
                )
        return Table(f"All pairs, with {self.share}", header, rows, 2, note)
