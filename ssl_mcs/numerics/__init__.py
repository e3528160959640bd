"""The numerical work below the classifiers. Nothing here knows of an estimator."""
