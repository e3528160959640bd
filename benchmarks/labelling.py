"""How honest and how useful `label` is, on the development tables, however people choose rows.

    python -m benchmarks labelling[:BANKING.csv,TRIAL,...]

The trials are `habits`, `noise` and `asking`. Without its file, banking is passed over.
`noise` needs ``pip install cleanlab``.
"""

import warnings
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks import habits
from benchmarks.development import TARGET, banking_file
from ssl_mcs.labelling import labeller

KEY = ["trial", "table", "habit", "seed"]
RANDOM, LOPSIDED, MISSING = "At random", "Mostly one class", "One class missing"
PRECISION, ASK, NOISE = 0.95, 40, 0.1
FAVOURABLE = ["optdigits", "segment", "banking"]


def label(frame, **options):
    """Return the result, and the fit behind it: the probabilities before any correction."""
    with mock.patch.object(labeller, "examine", wraps=labeller.examine) as examine:
        result = labeller.label(frame, TARGET, **options)
    return result, examine.call_args.args[1]


def answer(result, truth):
    """Fill the rows that were asked about, as the user would."""
    frame = result.frame
    is_asked = frame["label_source"].isin(["asked", "audit"])
    return frame.assign(**{TARGET: frame[TARGET].mask(is_asked, truth)})


def outcome(result, truth):
    """Return which blank rows came out right, and whether the interval holds their share."""
    is_right = (result.frame["suggestion"] == truth)[result.frame["label_source"] != "given"]
    low, high = result.interval or (np.nan, np.nan)
    return is_right, low <= is_right.mean() <= high, high - low


def try_habit(frame, given, seed, is_audited):
    truth, hidden = frame[TARGET], habits.hide(frame, given)
    result, fit = label(
        hidden, seed=seed, **{"ask": ASK} if is_audited else {"precision": PRECISION}
    )
    is_right, holds, width = outcome(result, truth)
    out = result.frame.loc[is_right.index]
    uncorrected = result.classes.index[fit.proba[is_right.index].argmax(axis=1)]
    is_unfamiliar, is_new = out["review"] == "unfamiliar", ~truth[out.index].isin(hidden[TARGET])
    figures = {
        "has_figure": result.accuracy is not None,
        "holds": holds,
        "width": width,
        "error": 1 - is_right.mean(),
        "uncorrected_error": np.mean(uncorrected != truth[out.index]),
        "unfamiliar": is_unfamiliar.mean(),
        "new_class_unfamiliar": is_unfamiliar[is_new].mean(),
    }
    if is_audited:
        audited = label(answer(result, truth), seed=seed)[0]
        _, figures["audit_holds"], figures["audit_width"] = outcome(audited, truth)
        return figures
    is_filled = out["label_source"] == "predicted"
    by_threshold = is_right.groupby(out["confidence"]).agg(["sum", "size"])[::-1].cumsum()
    possible = by_threshold["size"][by_threshold["sum"] >= PRECISION * by_threshold["size"]]
    return figures | {
        "accepted": is_filled.mean(),
        "precision": is_right[is_filled].mean(),
        "acceptable": max(possible, default=0) / len(out),
    }


def habit_trials(name, frame):
    for number, (habit, choose) in enumerate(habits.HABITS.items()):
        is_named = (name, habit) in [("churn", LOPSIDED), ("penguins", MISSING)]
        for seed in range(10 if is_named else 7 if habit == RANDOM else 2):
            table, given = choose(frame, np.random.default_rng([seed, number, *name.encode()]))
            if given is not None:
                yield habit, seed, try_habit(table, given, seed, habit != RANDOM or seed >= 5)


def noise_trials(name, frame):
    from cleanlab.filter import find_label_issues

    for seed in range(2):
        rng = np.random.default_rng(seed)
        _, given = habits.at_random(frame, rng)
        hidden, wrong = habits.hide(frame, given), given[: round(NOISE * len(given))]
        classes = set(hidden[TARGET].dropna())
        for row in wrong:
            hidden.loc[row, TARGET] = rng.choice(sorted(classes - {frame[TARGET][row]}))
        result, fit = label(hidden, seed=seed)
        with warnings.catch_warnings(action="ignore"):
            codes = result.classes.index.get_indexer(hidden[TARGET][given])
            theirs = find_label_issues(codes, fit.proba[given], n_jobs=1)
        ours = (result.frame["review"][given] == "doubtful").to_numpy()
        for finder, flags in (("label", ours), ("cleanlab", theirs)):
            found = np.sum(flags & np.isin(given, wrong))
            yield finder, seed, {"planted": len(wrong), "flagged": flags.sum(), "found": found}


def asking_trials(name, frame):
    truth = frame[TARGET]
    for seed in range(8 if name in FAVOURABLE else 3) if len(frame) > 300 else ():
        order = np.random.default_rng(seed).permutation(len(frame))
        table = habits.hide(frame, order[:50])
        for _ in range(3):
            table = answer(label(table, ask=ASK, seed=seed)[0], truth)
        for way, labelled in (("asked", table), ("random", habits.hide(frame, order[:170]))):
            is_right, holds, width = outcome(label(labelled, seed=seed)[0], truth)
            yield way, seed, {"errors": np.sum(~is_right), "holds": holds, "width": width}


TRIALS = {"habits": habit_trials, "noise": noise_trials, "asking": asking_trials}


def measure(*arguments):
    banking, trials = banking_file(arguments), [name for name in TRIALS if name in arguments]
    for name in (name for name in habits.NAMES if banking or name != "banking"):
        frame = habits.table(name, banking)
        for trial in trials or TRIALS:
            for habit, seed, figures in TRIALS[trial](name, frame):
                numbers = {key: float(value) for key, value in figures.items()}
                yield dict(zip(KEY, (trial, name, habit, seed), strict=True)) | numbers


def percent(share, digits=0):
    return "-" if pd.isna(share) else f"{share:.{digits}%}"


def honesty(runs):
    rows = []
    for habit in habits.HABITS:
        own = runs[runs["habit"] == habit]
        is_honest = own["holds"].where(own["has_figure"] == 1, np.nan if habit == RANDOM else 1)
        shares = own["has_figure"].mean(), is_honest.mean(), own["audit_holds"].mean()
        errors = (percent(own[key].mean(), 1) for key in ("uncorrected_error", "error"))
        rows.append([habit, len(own), *map(percent, shares), *errors])
    columns = ["Labels", "Runs", "Figure printed", "Honest", "Holds after an audit"]
    return pd.DataFrame(rows, columns=[*columns, "Error uncorrected", "Error"])


def particulars(runs, noise):
    def of(name, habit):
        return runs[(runs["table"] == name) & (runs["habit"] == habit)]

    churn, random = of("churn", LOPSIDED), runs[runs["habit"] == RANDOM]
    sure = random.dropna(subset="accepted")
    is_met = sure["precision"].dropna() >= PRECISION
    rows = {
        "Error on churn with 100 yes and 10 no": (
            f"{percent(churn['error'].mean())}, and {percent(churn['uncorrected_error'].mean())} "
            "uncorrected"
        ),
        "Rows of an unlabelled penguin species that are unfamiliar": percent(
            of("penguins", MISSING)["new_class_unfamiliar"].mean()
        ),
        "Unfamiliar rows with random labels, in the worst table": percent(
            random.groupby("table")["unfamiliar"].mean().max(), 1
        ),
        "Runs that meet `--precision 0.95`, of those that fill any row": (
            f"{is_met.sum()} of {len(is_met)}"
        ),
        "Rows that it fills, and the most that any threshold could": (
            f"{percent(sure['accepted'].mean())} and {percent(sure['acceptable'].mean())}"
        ),
    }
    for finder, counts in noise.groupby("habit")[["planted", "flagged", "found"]].sum().iterrows():
        planted, flagged, found = counts
        rows[f"Planted wrong labels found by `{finder}`: recall, precision, F1"] = ", ".join(
            map(percent, (found / planted, found / flagged, 2 * found / (planted + flagged)))
        )
    return pd.DataFrame(rows.items(), columns=["Measure", "Result"])


def asking(runs):
    errors = runs.pivot_table("errors", ["table", "seed"], "habit").groupby("table")
    means = errors.mean().assign(ratio=lambda mean: mean["asked"] / mean["random"])
    noise = errors.apply(lambda own: (own["asked"] - own["random"]).sem())
    rows = [
        [name, f"{random:.0f}", f"{asked:.0f}", f"{ratio:.2f}", f"{noise[name]:.0f}"]
        for name, (asked, random, ratio) in means.sort_values("ratio").iterrows()
    ]
    columns = ["Table", "Errors, random", "Errors, asked", "Ratio", "Standard error of the gap"]
    return pd.DataFrame(rows, columns=columns)


def tables(figures):
    runs, noise, asked = (figures[figures["trial"] == trial] for trial in TRIALS)
    return {
        "label-honesty": honesty(runs),
        "label-particulars": particulars(runs, noise),
        "label-asking": asking(asked),
    }
