"""Semi-supervised multiple classifier systems, as scikit-learn estimators."""

from ssl_mcs import registry

__version__ = "0.2.0"

# scikit-learn takes seconds to import, and the command line often needs none of it. So names load
# on first use, and __init__.pyi shows them to type checkers and editors.
_PUBLIC = {
    path.rpartition(".")[2]: path
    for path in (
        *(path for path in registry.METHODS.values() if path.startswith("methods.")),
        "ensemble.committee.Committee",
        "ensemble.rules.weighted_vote",
        "methods.base.SemiSupervisedEnsemble",
        "methods.shared.capabilities.Capabilities",
        "methods.shared.splitter.LabeledKFold",
        "labelling.labeller.Labeller",
        "labelling.one_call.label",
        "labelling.result.Labelling",
        "study.Study",
        "study.run",
        "encoding.encoder.TableEncoder",
    )
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> object:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'ssl_mcs' has no attribute {name!r}")
    return registry.load(_PUBLIC[name])


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
