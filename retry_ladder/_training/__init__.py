"""Fitting the built-in classifier. `fit` needs the `train` extra."""
