"""What a method declares about itself, so that a config can be crossed with it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Capabilities:
    """What a method can do. A method's class declares it as `capabilities`.

    Parameters
    ----------
    rule : {"own", "prediction", "training"}, default="own"
        With "own", the method's `combine` is fixed. Otherwise it has a `rule` parameter, and runs
        under each of a config's `rules`. With "prediction", the rule does not change what is
        learned, so one run serves all rules; with "training", each rule needs a run.
    ensembles : bool, default=False
        It has the parameters `estimators`, `bootstrap` and `views`, and runs with each of a
        config's `ensembles`.
    views : bool, default=False
        It has a `views` parameter, with the columns that each member sees.
    semi_supervised : bool, default=True
        It learns from the unlabelled rows.
    vectors : bool, default=False
        It has a `vectors` parameter, and is told there which runs of columns each form a vector.
    """

    rule: Literal["own", "prediction", "training"] = "own"
    ensembles: bool = False
    views: bool = False
    semi_supervised: bool = True
    vectors: bool = False


def capabilities_of(method: type) -> Capabilities:
    """Return what a class declares. A plain classifier is supervised, and can do nothing more."""
    return getattr(method, "capabilities", Capabilities(semi_supervised=False))
