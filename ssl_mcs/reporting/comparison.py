"""Methods side by side at one labelled share: their errors, ranks, and tests against a control."""

from collections.abc import Iterator
from dataclasses import replace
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

_MOST_PAIRED = 30  # which make 435 pairs
_MOST_NAMED = 4  # data sets in a title
_MOST_WITH_SPREADS = 6  # methods that a page has room for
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
# What is said of one test, and what comes before a list of methods.
_VERDICTS = {
    "better": ("significantly better", "significantly better than"),
    "worse": ("significantly worse", "significantly worse than"),
    "not shown": ("no significant difference", "not shown to differ from"),
}


class Comparison:
    """The views of a group. Its tests take one mean test error from each data set."""

    def __init__(self, group: Group) -> None:
        self.share, self.cells, self.remarks = group.share, group.cells, group.remarks
        self.named = group.named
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
        n_datasets, n_methods = self.errors.shape
        data = (
            listing(self.errors.index) if n_datasets <= _MOST_NAMED else f"{n_datasets} data sets"
        )
        return f"{n_methods} methods on {data}, with {self.share}"

    @property
    def can_show_anything(self) -> bool:
        """Whether it says more than one experiment's own table of one data set does."""
        is_one_table = len(self.errors) == 1 and self.cells["experiment"].nunique() == 1
        return bool(self.controls or self.named) or not is_one_table

    @property
    def main_test(self) -> str:
        """The stem of the table that says most of the control."""
        return "control" if len(self.errors) > 1 else "control-intervals"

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
        leader = f"{' and '.join(first)} {'has' if len(first) == 1 else 'share'} {best}."
        differ, test = self.omnibus
        if not differ and len(self.errors) > 1:
            return ["No method is shown to be better than another.", leader, test]
        if differ and len(ranks) == 2:  # then the test weighs the gaps, and may overrule the ranks
            one, other = ranks.index
            if self._against(one)["verdict"].item() == "worse":
                one, other = other, one
            return [f"{one} is significantly better than {other}.", test, leader]
        said = [leader, test]
        for control in self.controls if differ else ():
            said += self._conclusions_on(control)
        return said

    def records(self) -> Iterator[str]:
        """Say how each control fares against each other method."""
        for control in self.controls:
            for name, test in self._against(control).iterrows():
                losses = counted(test.losses, "loss", "losses")
                line = f"{control} against {name}: {counted(test.wins, 'win')}, "
                line += f"{counted(test.ties, 'tie')}, {losses}"
                if self.omnibus[0]:
                    line += f"; {_VERDICTS[test.verdict][0]} (Holm's p = {p_value(test.holm)})"
                yield f"{line}."

    def notes(self) -> list[str]:
        """Define the terms of the conclusions, and say what is left out."""
        terms = []
        if len(self.errors) > 1:
            terms.append(
                "On each data set, the method with the lowest test error has rank 1, the next rank "
                "2, and so on. A p under 0.05 means that chance alone would seldom give such gaps."
            )
        if self.controls:
            terms.append("The control is the method that is tested against the others.")
        notes = [" ".join(terms)] if terms else []
        if self.named:
            notes.append(
                f"Only these were compared, as --method asked: {listing(self.named, '; ')}."
            )
        return notes + self.remarks

    def _conclusions_on(self, control: str) -> list[str]:
        verdicts = self._against(control)["verdict"]
        return [
            f"{control}, the control, is {words} {listing(names, '; ')}."
            for verdict, (_, words) in _VERDICTS.items()
            if len(names := verdicts.index[verdicts == verdict])
        ]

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
        if gap and self.errors.shape[1] == 2:
            gap = 0  # Wilcoxon's test has told them apart already
        title = f"Mean ranks, with {self.share}"
        return {"critical-difference": rank_diagram(title, self.ranks(), gap, self.controls)}

    def _main_table(self, measure: str, title: str, decimals: int) -> Table:
        means, spreads = self.means(measure), self.means(f"{measure}_sd")

        def rows(spreads: pd.DataFrame) -> list[list[str]]:
            found = []
            for name, own in means.iterrows():
                texts = [number(mean, spreads.at[name, m], decimals) for m, mean in own.items()]
                found.append(
                    [name, *with_best_bold(texts, lowest=measure not in _HIGHER_IS_BETTER)]
                )
            if len(found) > 1:
                found.append(["mean rank", *with_best_bold([*map(number, self.ranks(measure))])])
            return found

        counts = sorted(self.cells["ends"].map(len).unique())
        runs = f"over {' or '.join(map(str, counts))} runs."
        if means.isna().any(axis=None):
            runs += f" {MISSING} was not measured."
        title = f"{title}, with {self.share}"
        note = f"Mean ± standard deviation {runs}"
        table = Table(title, ["data set", *means], rows(spreads), 1, note, "the best of each row")
        if means.shape[1] > _MOST_WITH_SPREADS:
            means_only = rows(spreads * np.nan)
            table.compact = replace(
                table, rows=means_only, note=f"Means {runs}", has_many_names=True
            )
        return table

    def _against(self, control: str) -> pd.DataFrame:
        tests = statistics.against_control(self.errors, control)
        verdicts = np.where(tests["z"] > 0, "better", "worse")
        return tests.assign(verdict=np.where(tests["holm"] < LEVEL, verdicts, "not shown"))

    def _control_table(self, control: str) -> Table:
        ranks, (is_tested, omnibus) = self.ranks(), self.omnibus
        header = ["against", "mean rank", "wins", "ties", "losses"]
        if is_tested:
            header += ["p", "p, Holm", "result"]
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
            if len(rows) > 1:
                note += " p is that of the z test on mean ranks. Holm's allows for their number."
        return Table(f"{control} against the rest, with {self.share}", header, rows, 1, note)

    def _intervals_table(self, control: str) -> Table:
        ends = self.means("ends")
        others = ends.columns.drop(control)
        rows = []
        for cell in self.cells[self.cells["name"] == control].itertuples():
            leads = pd.DataFrame(ends.loc[cell.dataset, others].to_dict()).sub([*cell.ends], axis=0)
            margins = statistics.corrected_margin(
                leads.mean(), leads.std(), len(leads), cell.n_train, cell.n_test, cell.folds
            )
            rows.append([cell.dataset, *map(interval, leads.mean(), margins, strict=True)])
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
        if any(MISSING in column for column in columns):
            note += f" {MISSING} was not measured everywhere."
        header = ["method", *_MEASURES.values()]
        return Table(
            f"Mean ranks, with {self.share}", header, rows, 1, note, "the best of each column"
        )

    def _pairs_table(self) -> Table:
        errors = self.errors[self.ranks().sort_values(kind="stable").index[:_MOST_PAIRED]]
        is_tested, note = self.omnibus
        header = ["method", "against", "wins", "ties", "losses"]
        if is_tested:
            header += ["p", "p, Holm"]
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
