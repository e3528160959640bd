"""How honest and how useful `label` is, however people choose rows and whatever they do next.

    python -m benchmarks labelling[:BANKING.csv,TRIAL,...]

It runs on tables on which the rules of `label` were not developed, or with ``developed`` on those
on which they were. The trials are `habits`, `sequels`, `precision`, `noise` and `asking`.
Without its file, banking is passed over. `noise` needs ``pip install cleanlab``.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import ssl_mcs
from benchmarks import habits
from benchmarks.development import TARGET, banking_file
from benchmarks.sequels import ASK, SEQUELS, answer

KEY = ["trial", "table", "habit", "seed"]
RANDOM = "At random"
PRECISION = 0.95
NOISE = 0.1
FIRST_LABELS = 100
RARE = 0.1


def label(frame, **options):
    return ssl_mcs.label(frame, TARGET, **options)


def generator(name, habit, seed):
    return np.random.default_rng([seed, *f"{name} {habit}".encode()])


def judge(result, truth):
    """Hold the printed interval against the blank rows for which it is worded."""
    frame = result.frame[result.frame["label_source"] != "given"]
    truth = truth[frame.index]
    is_right = frame["suggestion"] == truth
    judged = is_right[truth.isin(result.classes.index)] if result.is_for_known_classes else is_right
    figures = {"has_figure": result.interval is not None, "error": 1 - is_right.mean()}
    if result.interval:
        low, high = result.interval
        figures |= {"holds": low <= judged.mean() <= high, "width": high - low}
    return figures


def habit_trials(name, frame):
    for habit, choose in habits.HABITS.items():
        for seed in range(3 if habit == RANDOM else 4):
            table, given = choose(frame, generator(name, habit, seed))
            if given is None:
                continue
            result = label(habits.hide(table, given), ask=ASK, seed=seed)
            audited = judge(label(answer(result, table[TARGET]), seed=seed), table[TARGET])
            after = {f"audit_{key}": value for key, value in audited.items()}
            yield habit, seed, judge(result, table[TARGET]) | after


def sequel_trials(name, frame):
    for habit, play in SEQUELS.items():
        for seed in range(3):
            rng = generator(name, habit, seed)
            _, given = habits.at_random(frame, rng)
            if played := play(partial(label, seed=seed), frame, given, rng):
                yield habit, seed, judge(*played)


def precision_trials(name, frame):
    """With random labels that are all right, which also shows what is doubted wrongly."""
    truth = frame[TARGET]
    shares = truth.map(truth.value_counts(normalize=True))
    is_rare = shares < min(RARE, 1 / truth.nunique() / 2)
    for seed in range(6):
        _, given = habits.at_random(frame, generator(name, "precision", seed))
        result = label(habits.hide(frame, given), precision=PRECISION, seed=seed)
        blank = result.frame.drop(index=given)
        is_right = blank["suggestion"] == truth[blank.index]
        by_threshold = is_right.groupby(blank["confidence"]).agg(["sum", "size"])[::-1].cumsum()
        possible = by_threshold["size"][by_threshold["sum"] >= PRECISION * by_threshold["size"]]
        is_filled = blank["label_source"] == "predicted"
        rare_reviews = result.frame["review"][given][is_rare[given]]
        figures = {
            "accepted": is_filled.mean(),
            "precision": is_right[is_filled].mean(),
            "acceptable": max(possible, default=0) / len(blank),
            "unfamiliar": np.mean(blank["review"] == "unfamiliar"),
            "rare_labels": len(rare_reviews),
            "rare_doubtful": np.sum(rare_reviews == "doubtful"),
        }
        yield RANDOM, seed, judge(result, truth) | figures


def noise_trials(name, frame):
    from cleanlab.filter import find_label_issues

    for seed in range(3):
        rng = generator(name, "noise", seed)
        _, given = habits.at_random(frame, rng)
        hidden, wrong = habits.hide(frame, given), given[: round(NOISE * len(given))]
        classes = set(hidden[TARGET].dropna())
        for row in wrong:
            hidden.loc[row, TARGET] = rng.choice(sorted(classes - {frame[TARGET][row]}))
        result = label(hidden, seed=seed)
        rows, fit, *_ = result.output.analysis
        with warnings.catch_warnings(action="ignore"):
            own = rows.own[given]
            theirs = find_label_issues(rows.codes[own], fit.proba[own], n_jobs=1)
        ours = (result.frame["review"][given] == "doubtful").to_numpy()
        for finder, flags in (("label", ours), ("cleanlab", theirs)):
            found = np.sum(flags & np.isin(given, wrong))
            yield finder, seed, {"planted": len(wrong), "flagged": flags.sum(), "found": found}


def judge_shares(result, truth, first):
    """Hold the shares against the truth, beside exact intervals from the first labels alone."""
    shares = result.shares
    true = truth.value_counts(normalize=True)[shares.index]
    counts = truth[first].value_counts().reindex(shares.index, fill_value=0)
    plain = [binomtest(count, len(first)).proportion_ci() for count in counts]
    # Those rows themselves are known, so only the others are in doubt.
    plain_width = np.mean([high - low for low, high in plain]) * (1 - len(first) / len(truth))
    return {
        "shares_hold": true.between(shares["low"] - 1e-9, shares["high"] + 1e-9).mean(),
        "shares_width": (shares["high"] - shares["low"]).mean(),
        "plain_width": plain_width,
    }


def asking_trials(name, frame):
    truth = frame[TARGET]
    for seed in range(3) if len(frame) > 300 else ():
        order = generator(name, "asking", seed).permutation(len(frame))
        first = order[:FIRST_LABELS]
        result = label(habits.hide(frame, first), ask=ASK, seed=seed)
        yield "first", seed, judge(result, truth) | judge_shares(result, truth, first)
        for n_asked in (ASK, ASK, 0):
            result = label(answer(result, truth), ask=n_asked, seed=seed)
        yield "asked", seed, judge(result, truth) | judge_shares(result, truth, first)
        at_random = label(habits.hide(frame, order[: FIRST_LABELS + 3 * ASK]), seed=seed)
        yield "random", seed, judge(at_random, truth)


TRIALS = {
    "habits": habit_trials,
    "sequels": sequel_trials,
    "precision": precision_trials,
    "noise": noise_trials,
    "asking": asking_trials,
}


def measure(*arguments):
    banking = banking_file(arguments)
    trials = [name for name in TRIALS if name in arguments] or TRIALS
    names = habits.DEVELOPED_ON if "developed" in arguments else habits.JUDGED_ON
    for name in (name for name in names if banking or name != "banking"):
        frame = habits.table(name, banking)
        for trial in trials:
            for habit, seed, figures in TRIALS[trial](name, frame):
                numbers = {key: float(value) for key, value in figures.items()}
                yield dict(zip(KEY, (trial, name, habit, seed), strict=True)) | numbers


def percent(share, digits=0):
    return "-" if pd.isna(share) else f"{share:.{digits}%}"


def points(width):
    return "-" if pd.isna(width) else f"{100 * width:.0f}"


def intervals(runs, prefix=""):
    """Say how many intervals were printed, how many of those hold, and how wide they are."""
    holds = runs[f"{prefix}holds"].dropna()
    held = f"{holds.sum():.0f} of {len(holds)}" if len(holds) else "-"
    return [held, points(runs[f"{prefix}width"].mean())]


def honesty(runs):
    rows = []
    for habit in habits.HABITS:
        own = runs[runs["habit"] == habit]
        rows.append([habit, len(own), *intervals(own), *intervals(own, "audit_")])
    columns = ["First labels", "Runs", "Printed intervals that hold", "Width"]
    return pd.DataFrame(rows, columns=[*columns, "After a round of asking", "Width then"])


def sequels(runs):
    rows = [[habit, len(own), *intervals(own)] for habit, own in runs.groupby("habit", sort=False)]
    return pd.DataFrame(
        rows, columns=["What follows", "Runs", "Printed intervals that hold", "Width"]
    )


def particulars(sure, noise):
    is_met = sure["precision"].dropna() >= PRECISION
    rows = {
        "Runs that meet `--precision 0.95`, of those that fill any row": (
            f"{is_met.sum()} of {len(is_met)}"
        ),
        "Rows that it fills, and the most that any threshold could": (
            f"{percent(sure['accepted'].mean())} and {percent(sure['acceptable'].mean())}"
        ),
        "Unfamiliar rows with random labels, in the worst table": percent(
            sure.groupby("table")["unfamiliar"].mean().max(), 1
        ),
        "Right labels of rare classes that are marked doubtful": (
            f"{sure['rare_doubtful'].sum():.0f} of {sure['rare_labels'].sum():.0f}"
        ),
    }
    for finder, counts in noise.groupby("habit")[["planted", "flagged", "found"]].sum().iterrows():
        planted, flagged, found = counts
        rows[f"Planted wrong labels found by `{finder}`: recall, precision, F1"] = ", ".join(
            map(percent, (found / planted, found / flagged, 2 * found / (planted + flagged)))
        )
    return pd.DataFrame(rows.items(), columns=["Measure", "Result"])


def asking(runs):
    titles = {
        "first": f"{FIRST_LABELS} at random",
        "asked": f"Those, and three rounds of `--ask {ASK}`",
        "random": f"{FIRST_LABELS + 3 * ASK} at random",
    }
    rows = []
    for way, title in titles.items():
        own = runs[runs["habit"] == way]
        means = own.mean(numeric_only=True)
        widths = f"{100 * means['shares_width']:.1f} and {100 * means['plain_width']:.1f}"
        shares = ["-", "-"] if way == "random" else [percent(means["shares_hold"]), widths]
        rows.append([title, percent(means["error"], 1), *intervals(own), *shares])
    columns = ["Labels", "Error", "Printed intervals that hold", "Width", "Shares that hold"]
    return pd.DataFrame(rows, columns=[*columns, "Their width, and from the first labels alone"])


def tables(figures):
    figures = figures[figures["table"].isin(habits.JUDGED_ON)]
    runs, later, sure, noise, asked = (figures[figures["trial"] == trial] for trial in TRIALS)
    return {
        "label-honesty": honesty(pd.concat([runs, sure])),
        "label-sequels": sequels(later),
        "label-particulars": particulars(sure, noise),
        "label-asking": asking(asked),
    }
