"""Methods across data sets: mean ranks, pairwise tests and a critical-difference diagram."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ssl_mcs.experiment.results import Experiment
from ssl_mcs.reporting.cells import label
from ssl_mcs.reporting.plotting import Plot, line_style
from ssl_mcs.reporting.statistics import LEVEL, critical_difference, pairwise_tests, smallest_holm_p
from ssl_mcs.reporting.tables import Bold, Table, number

_MOST_PAIRED = 30


@dataclass
class Comparison:
    """Cells of data sets that all have the same methods. `name` tells the methods apart."""

    cells: pd.DataFrame

    def means(self, measure: str) -> pd.DataFrame:
        """Return one mean for each data set and method, over any labelled shares."""
        return self.cells.pivot_table(measure, "dataset", "name", sort=False).round(6)

    @cached_property
    def ranks(self) -> pd.Series:
        return self.means("end").rank(axis=1).mean().sort_values(kind="stable")

    @property
    def title(self) -> str:
        return f"{len(self.ranks)} methods across {', '.join(self.cells['dataset'].unique())}"

    def conclusion(self) -> str:
        """Say which method ranks first."""
        return (
            f"Of {self.title}, {self.ranks.index[0]} has the best mean rank, "
            f"{self.ranks.iloc[0]:.2f}."
        )

    def tables(self) -> dict[str, Table]:
        """Return the tables by the stems of their file names."""
        return {"ranks": self._ranks_table(), "pairwise-tests": self._tests_table()}

    def plots(self) -> dict[str, Plot]:
        """Return the plots by the stems of their file names."""
        gap = critical_difference(*self.means("end").shape)
        note = (
            "Mean rank of the final error; lower is better. A thick bar joins methods that are "
            f"closer than Nemenyi's critical difference, {gap:.2f} at the 5% level."
        )
        return {
            "critical-difference": Plot(
                "Critical-difference diagram", note, lambda f: self._draw(f, gap)
            )
        }

    def _ranks_table(self) -> Table:
        errors = self.means("end")
        ranks = [
            self.ranks,
            self.means("balanced_error_end").rank(axis=1).mean(),
            self.means("macro_f1_end").rank(axis=1, ascending=False).mean(),
        ]
        best = errors.min(axis=1)
        rows = [
            [
                name,
                *(number(rank[name]) for rank in ranks),
                *(Bold(number(e)) if e == best[d] else number(e) for d, e in errors[name].items()),
            ]
            for name in self.ranks.index
        ]
        header = ["method", "rank: error", "rank: balanced error", "rank: macro-F1", *errors.index]
        return Table(
            "Mean ranks and final errors", header, rows, 1, "Errors in percent; the lowest is bold."
        )

    def _tests_table(self) -> Table:
        errors = self.means("end")[self.ranks.index[:_MOST_PAIRED]]
        rows = [
            [
                first,
                second,
                str(wins),
                str(losses),
                f"{p:.4f}",
                (Bold if holm < LEVEL else str)(f"{holm:.4f}"),
            ]
            for first, second, wins, losses, p, holm in pairwise_tests(errors).itertuples(
                index=False
            )
        ]
        note = (
            f"Wilcoxon's signed-rank test among the best {errors.shape[1]} methods, on one mean "
            "error a data set."
        )
        if smallest_holm_p(*errors.shape) > LEVEL:
            note += (
                f" With {len(errors)} data sets and {len(rows)} pairs, the corrected test cannot "
                "reach 0.05, however large the differences."
            )
        return Table(
            "Pairwise tests", ["method", "against", "wins", "losses", "p", "p, Holm"], rows, 2, note
        )

    def _draw(self, figure: Figure, gap: float) -> None:
        ranks, n_methods = self.ranks, len(self.ranks)
        figure.set_size_inches(6.5, 1.2 + 0.22 * min(n_methods, 300))
        axes, reach = figure.add_subplot(), 0
        axes.plot(ranks, range(n_methods), "o", color=line_style(0)["color"], markersize=6)
        for first, rank in enumerate(ranks):
            last = int((ranks < rank + gap).sum()) - 1
            if last > max(first, reach):
                x = 0.75 - 0.03 * n_methods * len(axes.collections)
                axes.vlines(x, first - 0.2, last + 0.2, color="black", lw=3)
                reach = last
        top = axes.errorbar(1 + gap / 2, -1, xerr=gap / 2, color="black", capsize=3, lw=1)
        axes.legend(
            [top], [f"critical difference, {gap:.2f}"], loc="lower right", bbox_to_anchor=(1, 1)
        )
        axes.set_yticks(range(n_methods), ranks.index)
        axes.set_xticks(
            [t for t in MaxNLocator(integer=True).tick_values(1, n_methods) if 1 <= t <= n_methods]
        )
        axes.set(xlabel="Mean rank", ylim=(n_methods - 0.5, -1.6))


def comparisons(experiments: list[Experiment]) -> list[Comparison]:
    """Group the data sets of all experiments by their methods, and keep what can be compared."""
    groups: dict[frozenset[str], list[pd.DataFrame]] = defaultdict(list)
    for experiment in experiments:
        for _, cells in experiment.summary.groupby("dataset", sort=False):
            names = [
                label(row) for row in cells[["method", "ensemble", "rule"]].itertuples(index=False)
            ]
            cells = cells.assign(name=names)
            # Where a cell failed, its labelled share is left out for every method.
            is_whole = cells.groupby("labelled")["name"].transform("size") == len(set(names))
            groups[frozenset(names)].append(cells[is_whole])
    joined = [pd.concat(parts) for names, parts in groups.items() if len(names) > 1]
    return [Comparison(cells) for cells in joined if cells["dataset"].nunique() > 1]
