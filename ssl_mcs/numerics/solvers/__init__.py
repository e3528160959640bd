"""The searches and optimisations by which the classifiers are fitted."""
