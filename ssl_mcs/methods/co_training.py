"""Didaci and Roli's co-training."""

from ssl_mcs.methods.shared.capabilities import Capabilities
from ssl_mcs.methods.shared.didaci_roli import DidaciRoliMethod
from ssl_mcs.methods.shared.docstrings import documented


@documented
class CoTrainingClassifier(DidaciRoliMethod):
    """Co-training of any ensemble, with no need for separate views.

    Each round, the members take turns to label their most confident rows of a random pool, class
    by class in proportion to the priors, and all are fitted again to the grown set.

    The paper's quota of ``alpha * prior`` rows is fractional. `quota` and `rounding` offer
    ways to read it. The rounds also end when one picks nothing, as happens once the pool holds
    only classes whose quota is spent.

    Parameters
    ----------
    {didaci_roli_parameters}
    {n_jobs}
    {common_parameters}

    Attributes
    ----------
    {common_attributes}

    References
    ----------
    L. Didaci and F. Roli (2006). Using co-training and self-training in semi-supervised multiple
    classifier systems. Structural, Syntactic, and Statistical Pattern Recognition (SSPR/SPR 2006),
    LNCS 4109, 522-530. Figure 1. doi:10.1007/11815921_57

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["a", None, None, None, None, "b"]
    >>> CoTrainingClassifier(random_state=0).fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    capabilities = Capabilities(rule="prediction", ensembles=True, views=True)
    _teacher = "members"
