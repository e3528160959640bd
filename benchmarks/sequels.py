"""What people do with an output of `label`. Each sequel returns a last result and its true labels.

A sequel is given a function that labels a table, a table with all its labels, and the rows whose
labels are given at first. It returns None if it cannot be played on that table.
"""

import pandas as pd

from benchmarks.development import TARGET
from benchmarks.habits import hide

ASK = 40
LOOKED_AT = 0.3


def answer(result, truth, skipped=()):
    """Fill the rows that were asked about, as the user would."""
    frame = result.frame
    is_asked = frame["label_source"].isin(["asked", "audit"]) & ~frame.index.isin(skipped)
    return frame.assign(**{TARGET: frame[TARGET].mask(is_asked, truth)})


def _looked_at(output, rng):
    return (output["label_source"] == "predicted") & (rng.random(len(output)) < LOOKED_AT)


def correct(label, frame, given, rng):
    """Correct the wrong predictions among some rows, and run twice."""
    output = label(hide(frame, given)).frame
    output[TARGET] = output[TARGET].mask(_looked_at(output, rng), frame[TARGET])
    return label(label(output).frame), frame[TARGET]


def confirm(label, frame, given, rng):
    """Confirm the right predictions among some rows."""
    output = label(hide(frame, given)).frame
    output.loc[_looked_at(output, rng) & (output[TARGET] == frame[TARGET]), "label_source"] = (
        "given"
    )
    return label(output), frame[TARGET]


def skip(label, frame, given, rng):
    """Answer an audit, but for half of the rows that the model has wrong."""
    result = label(hide(frame, given), audit=ASK)
    is_hard = (result.frame["suggestion"] != frame[TARGET]) & (rng.random(len(frame)) < 0.5)
    return label(answer(result, frame[TARGET], frame.index[is_hard])), frame[TARGET]


def drop_doubtful(label, frame, given, rng):
    """Delete the rows whose labels are doubted, though they are right."""
    output = label(hide(frame, given)).frame
    return label(output[output["review"] != "doubtful"]), frame[TARGET]


def give_reasons(label, frame, given, rng):
    """Fill in a reason with each label, and then answer in the same way."""
    reasons = "since it is " + frame[TARGET]
    result = label(hide(frame, given).assign(reason=reasons[given]), ask=ASK)
    answered = answer(result, frame[TARGET])
    answered["reason"] = reasons.where(answered["label_source"] != "predicted")
    return label(answered), frame[TARGET]


def _with_a_late_class(frame, given, rng):
    """Part a table in two, of which only the second has one of its classes."""
    shares = frame[TARGET].value_counts(normalize=True).sort_index()
    if len(shares) < 3:
        return None
    is_late = frame[TARGET] == rng.choice(shares.index[shares >= 0.03])
    is_late |= (rng.random(len(frame)) < 0.3) & ~frame.index.isin(given)
    return frame[~is_late], frame[is_late]


def append(label, frame, given, rng):
    """Answer an audit, and then append rows, of which some are of a new class."""
    if (parts := _with_a_late_class(frame, given, rng)) is None:
        return None
    first, later = parts
    hidden = hide(frame, given).loc[first.index]
    answered = answer(label(hidden, ask=ASK), frame[TARGET])
    return label(pd.concat([answered, later.drop(columns=TARGET)])), frame[TARGET]


def next_month(label, frame, given, rng):
    """Label another random part of the table, from the first part's labels and audit."""
    is_later = (rng.random(len(frame)) < 0.5) & ~frame.index.isin(given)
    earlier = answer(label(hide(frame, given)[~is_later], ask=ASK), frame[TARGET])
    return label(frame[is_later].drop(columns=TARGET), learn_from=earlier), frame[TARGET]


def new_topic(label, frame, given, rng):
    """The same, but the later part has a new class."""
    if (parts := _with_a_late_class(frame, given, rng)) is None:
        return None
    first, later = parts
    earlier = answer(label(hide(frame, given).loc[first.index], ask=ASK), frame[TARGET])
    return label(later.drop(columns=TARGET), learn_from=earlier), frame[TARGET]


SEQUELS = {
    "Corrected, and run twice": correct,
    "Confirmed": confirm,
    "Hard audit rows skipped": skip,
    "Doubtful rows deleted": drop_doubtful,
    "A reason with each label": give_reasons,
    "A new class appended": append,
    "Next month": next_month,
    "Next month, with a new class": new_topic,
}
