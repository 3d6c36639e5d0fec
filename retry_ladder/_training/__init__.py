"""Fitting the built-in classifier. `fit` needs the `train` extra."""

from .team import likely_slips, train_on
