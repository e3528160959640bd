"""The names of methods and learners. Classes load on first use, which keeps start-up quick."""

from importlib import import_module
from typing import Any

METHODS = {
    "auto": "methods.auto.classifier.AutoEnsembleClassifier",
    "co-training": "methods.co_training.CoTrainingClassifier",
    "self-training": "methods.self_training.EnsembleSelfTrainingClassifier",
    "svm": "learners.dag_svm.DagSVC",
    "ga-svm": "learners.genetic_svm.GeneticSVC",
    "co-svm": "methods.co_svm.CoTrainingSVC",
    "tri-training": "methods.tri_training.TriTrainingClassifier",
    "democratic": "methods.democratic.DemocraticCoLearningClassifier",
    "co-forest": "methods.co_forest.CoForestClassifier",
    "setred": "methods.setred.SetredClassifier",
    "two-view": "methods.two_view.TwoViewCoTrainingClassifier",
    "rasco": "methods.rasco.RascoClassifier",
    "by-committee": "methods.by_committee.CoTrainingByCommitteeClassifier",
    "assemble": "methods.assemble.AssembleClassifier",
    "rel-rasco": "methods.rel_rasco.RelRascoClassifier",
    "de-tri-training": "methods.de_tri_training.DeTriTrainingClassifier",
    "single-self-training": "methods.single_self_training.SingleSelfTrainingClassifier",
}

LEARNERS: dict[str, tuple[str, dict[str, Any]]] = {
    "knn": ("learners.knn.NearestNeighborClassifier", {}),
    "parzen": ("learners.parzen.ParzenClassifier", {}),
    "linear-gaussian": ("learners.gaussian.GaussianClassifier", {}),
    "quadratic-gaussian": ("learners.gaussian.GaussianClassifier", {"covariance": "per-class"}),
    "naive-bayes": ("learners.naive_bayes.NaiveBayesClassifier", {}),
    "logistic": ("learners.logistic.LogisticClassifier", {}),
    "perceptron": ("learners.perceptron.PerceptronClassifier", {}),
    "mlp": ("learners.mlp.WarmMLPClassifier", {}),
    "tree": ("learners.tree.TreeClassifier", {}),
    "svm": ("learners.dag_svm.DagSVC", {}),
    "ga-svm": ("learners.genetic_svm.GeneticSVC", {}),
}


def load(path: str) -> Any:
    """Return the class at a path inside this package."""
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"ssl_mcs.{module}"), name)
