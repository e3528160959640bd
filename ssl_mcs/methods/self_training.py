"""Didaci and Roli's ensemble-driven self-training."""

from ssl_mcs.methods.shared.capabilities import Capabilities
from ssl_mcs.methods.shared.didaci_roli import DidaciRoliMethod
from ssl_mcs.methods.shared.docstrings import documented


@documented
class EnsembleSelfTrainingClassifier(DidaciRoliMethod):
    """Self-training in which the combined ensemble labels its most confident rows.

    It takes as many rows a round as all the members of a `CoTrainingClassifier` together, and has
    that class's reading of the quota.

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
    LNCS 4109, 522-530. Figure 2. doi:10.1007/11815921_57

    Examples
    --------
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> EnsembleSelfTrainingClassifier(rule="product").fit(X, y).predict([[3], [6]])
    array([0, 1])
    """

    capabilities = Capabilities(rule="training", ensembles=True, views=True)
