"""`auto` on tables with categories and text, beside the scripts that a user would write instead.

``python -m benchmarks mixed:PATH`` also runs the banking queries in that file. Tables and methods
can be named too, to run only those.
"""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks import development
from ssl_mcs.encoding.encoder import TableEncoder
from ssl_mcs.methods.auto.classifier import AutoEnsembleClassifier

KEY = ["table", "method", "setting"]
SPLITS = 10
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SCRIPTS = ["extra trees", "boosting", "logistic", "TF-IDF"]


def given_rows(name, n_rows, split):
    """Mark the rows whose labels are given: 200 at random, or 30 of the penguins."""
    return np.random.default_rng(split).permutation(n_rows) < (30 if name == "penguins" else 200)


def candidates(features):
    """Return, by method and setting, a function that encodes all rows, and a classifier.

    Every encoder is fitted to the unlabelled rows too.
    """
    from skrub import StringEncoder, TableVectorizer

    @cache
    def vectorized():
        vectorizer = TableVectorizer(high_cardinality=StringEncoder(random_state=0))
        return vectorizer.fit_transform(features).to_numpy(float)

    @cache
    def scaled():
        imputer = SimpleImputer(add_indicator=True)
        return make_pipeline(imputer, StandardScaler()).fit_transform(vectorized())

    @cache
    def tf_idf():
        words = features.select_dtypes(exclude=["number", "bool"]).fillna("").agg(" ".join, axis=1)
        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        return vectorizer.fit_transform(words)

    auto, encoder = AutoEnsembleClassifier(), TableEncoder().fit(features)
    found = {("auto", "default"): (lambda: encoder.transform(features), auto)}
    if "text" in encoder.kinds_.values():
        with_model = TableEncoder(text_model=MODEL)
        found["auto with MiniLM", "default"] = lambda: with_model.fit_transform(features), auto
    for share in ("sqrt", 0.5):
        trees = ExtraTreesClassifier(200, max_features=share)
        found["extra trees", f"max_features={share}"] = vectorized, trees
    for size in (20, 5):
        boosting = HistGradientBoostingClassifier(min_samples_leaf=size)
        found["boosting", f"min_samples_leaf={size}"] = vectorized, boosting
    for c in (0.1, 1):
        found["logistic", f"C={c}"] = scaled, LogisticRegression(alpha=1 / c, max_iter=300)
    for c in (10, 100):
        found["TF-IDF", f"C={c}"] = tf_idf, LogisticRegression(alpha=1 / c, max_iter=300)
    return found


def error(classifier, X, codes, is_given, split):
    """Return the error on the blank rows, in percent."""
    model = clone(classifier).set_params(random_state=split)
    if isinstance(model, AutoEnsembleClassifier):
        model.fit(X, np.where(is_given, codes, -1))
    else:
        model.fit(X[is_given], codes[is_given])
    return 100 * np.mean(model.predict(X[~is_given]) != codes[~is_given])


def measure(*arguments):
    warnings.simplefilter("ignore")
    banking = development.banking_file(arguments)
    names = [name for name in development.MIXED if banking or name != "banking"]
    methods = set(arguments) - {banking, *development.MIXED}
    for name in [name for name in names if name in arguments] or names:
        features = development.table(name, banking)
        codes = pd.factorize(features.pop(development.TARGET), sort=True)[0]
        for (method, setting), (encode, classifier) in candidates(features).items():
            if methods and method not in methods:
                continue
            with threadpool_limits(1):
                X = encode()
                errors = [
                    error(classifier, X, codes, given_rows(name, len(codes), split), split)
                    for split in range(SPLITS)
                ]
            row = {"table": name, "method": method, "setting": setting}
            yield row | {"error": np.mean(errors), "sd": np.std(errors, ddof=1)}


def tables(figures):
    errors = figures.pivot_table("error", "table", "method", aggfunc="min")
    errors = errors.reindex([name for name in development.MIXED if name in errors.index])
    ranks = errors.reindex(columns=["auto", *SCRIPTS]).rank(axis=1).mean()
    errors = errors.reindex(columns=["auto", *SCRIPTS, "auto with MiniLM"])
    shown = errors.map("{:.1f}".format)
    shown.loc["mean rank"] = ranks.map("{:.2f}".format)
    return {"mixed": shown.fillna("").replace("nan", "").reset_index()}
