"""Checks of labels and rows. Each gives a score, a threshold and a reason, but no words."""
