"""Classifiers that misbehave on purpose, for configs to name."""

import os
import time
from pathlib import Path

from sklearn.naive_bayes import GaussianNB


class Raising(GaussianNB):
    def fit(self, X, y):
        raise RuntimeError("out of luck")


class Dying(GaussianNB):
    """Kills its process: once if it has a marker file to leave, and otherwise always."""

    def __init__(self, marker=None):
        super().__init__()
        self.marker = marker

    def fit(self, X, y):
        if len(X) and not (self.marker and Path(self.marker).exists()):
            if self.marker:
                Path(self.marker).touch()
            os._exit(9)
        return super().fit(X, y)


class Gated(GaussianNB):
    """Waits while a file exists, after leaving its process's number beside it."""

    def __init__(self, gate=None):
        super().__init__()
        self.gate = gate

    def fit(self, X, y):
        while len(X) and Path(self.gate).exists():
            Path(f"{self.gate}.{os.getpid()}").touch()
            time.sleep(0.02)
        return super().fit(X, y)
