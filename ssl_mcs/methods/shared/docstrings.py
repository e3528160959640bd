"""The parts of a numpydoc docstring that several estimators share."""

import re
from textwrap import indent

_FRAGMENTS = {
    "common_parameters": """\
unlabeled : "auto", None or a label, default="auto"
    Missing values in `y` always mark unlabelled rows. With "auto", so does -1; numbers with
    both are refused as ambiguous, unless -1 is one of two classes. None makes -1 a class.
random_state : int, RandomState or None, default=None
    Seeds the method, and every member that has no seed of its own.""",
    "n_jobs": """\
n_jobs : int, default=None
    Threads for the members that share no work: one by default, and all cores for -1. The
    results do not depend on it.""",
    "common_attributes": """\
classes_ : ndarray of shape (n_classes,)
    The class labels, sorted.
transduction_ : ndarray of shape (n_samples,)
    A label for every training row: its own, its pseudo-label, or the final prediction.
labeled_iter_ : ndarray of shape (n_samples,)
    The round in which a row got its label: 0 if given, and -1 if it has none at the end.
history_ : list of dict
    For each round, its `iteration`, `n_labeled` and `n_added`. Round 0 is supervised.
n_iter_ : int
    The number of rounds, counting round 0.
termination_condition_ : {"max_iter", "no_change", "all_labeled", "finished"}
    Why the rounds ended: at their limit, because one changed nothing, because no unlabelled
    row was left, or because the method has no further step.
estimators_ : list of classifiers
    The fitted members.
named_estimators_ : Bunch
    The fitted members that were given names.
n_features_in_ : int
    The number of columns seen in `fit`.
feature_names_in_ : ndarray of shape (n_features_in_,)
    Their names, if they all had one.""",
    "rules": """\
How the members' probabilities are combined: "mean", "vote", "product", "min", "max" or
"median".""",
    "didaci_roli_parameters": """\
estimators : classifier, or list of classifiers or (name, classifier) pairs, default=None
    The members: by default 1-NN, 3-NN and 5-NN, so features should share a scale. A single
    classifier is copied for each view, or five times with `bootstrap`.
rule : {"mean", "vote", "product", "min", "max", "median"}, default="mean"
    How the members' probabilities are combined.
bootstrap : bool, default=False
    Fit each member to a stratified bootstrap replica of the labelled rows.
views : list, default=None
    For each member, its columns: positions, names, a mask or a slice, or None for all.
alpha : int, default=None
    Sets the rows labelled in a round, as `quota` says. The default is at least 4, and uses up
    the unlabelled rows in about 20 rounds.
beta : int, default=4
    The size of the pool, in multiples of the rows labelled in a round.
quota : {"per-member", "per-class"}, default="per-member"
    For each member, a round labels `alpha` rows in all, but no fewer than there are classes;
    or `alpha` rows a class, on average. The classes share them by their priors.
rounding : {"carry", "up"}, default="carry"
    Whether a class's fraction of a row is carried over to later rounds, or rounded up.
refill : {"replenish", "redraw"}, default="replenish"
    After a round, whether the pool is topped up, or drawn anew from all unlabelled rows.
replicas : {"fresh", "kept"}, default="fresh"
    With `bootstrap`, whether replicas of the grown set are drawn every round, or the first
    are kept and each gets every new row.
round_share : float, default=None
    Stop after this share of the rounds that would use up the unlabelled rows.
max_iter : int, default=None
    Stop after this many rounds: by default 40, or none if `alpha` is given. 0 gives the
    supervised ensemble.""",
    "batch_parameters": """\
batch_size : int, default=None
    The rows labelled in a round, and at least the number of classes. The default labels half
    of the unlabelled rows in `max_iter` rounds.
pool_size : int, default=None
    The size of the random pool: by default four times the rows labelled in a round.""",
}


def documented[Class: type](estimator: Class) -> Class:
    """Replace each line ``{name}`` of a class's docstring with the fragment of that name."""
    if estimator.__doc__:  # python -OO strips it
        estimator.__doc__ = re.sub(
            r"^( *)\{(\w+)\}$",
            lambda line: indent(_FRAGMENTS[line[2]], line[1]),
            estimator.__doc__,
            flags=re.MULTILINE,
        )
    return estimator
