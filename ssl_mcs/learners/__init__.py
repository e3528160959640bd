"""Base classifiers that scikit-learn lacks. Each works alone or as a committee's member."""

from ssl_mcs.learners.dag_svm import DagSVC
from ssl_mcs.learners.gaussian import GaussianClassifier
from ssl_mcs.learners.genetic_svm import GeneticSVC
from ssl_mcs.learners.knn import NearestNeighborClassifier
from ssl_mcs.learners.logistic import LogisticClassifier
from ssl_mcs.learners.mlp import WarmMLPClassifier
from ssl_mcs.learners.naive_bayes import NaiveBayesClassifier
from ssl_mcs.learners.parzen import ParzenClassifier
from ssl_mcs.learners.perceptron import PerceptronClassifier
from ssl_mcs.learners.tree import TreeClassifier

__all__ = [
    "DagSVC",
    "GaussianClassifier",
    "GeneticSVC",
    "LogisticClassifier",
    "NaiveBayesClassifier",
    "NearestNeighborClassifier",
    "ParzenClassifier",
    "PerceptronClassifier",
    "TreeClassifier",
    "WarmMLPClassifier",
]
