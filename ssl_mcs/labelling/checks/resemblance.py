"""Whether some rows could be a random sample of others, by every check."""

from ssl_mcs.labelling.checks.audit_classes import AuditClasses
from ssl_mcs.labelling.checks.base import Check, Comparison, Finding
from ssl_mcs.labelling.checks.class_shares import ClassShares, LackingClass, UnseenShares
from ssl_mcs.labelling.checks.clustering import Clustering
from ssl_mcs.labelling.checks.confidence import Confidence
from ssl_mcs.labelling.checks.coverage import Coverage
from ssl_mcs.labelling.checks.distributions import Distributions
from ssl_mcs.labelling.checks.repeats import Repeats

OF_ROWS: list[Check] = [Distributions(), Clustering(), Coverage(), Confidence()]
"""The checks that need no labels in the sample."""

OF_LABELS: list[Check] = [
    *OF_ROWS,
    Repeats(),
    ClassShares(),
    UnseenShares(),
    LackingClass(),
    AuditClasses(),
]


def differences(comparison: Comparison, checks: list[Check]) -> list[Finding]:
    """Return what the checks find beyond chance."""
    return [finding for check in checks for finding in check(comparison) if finding.fails]
