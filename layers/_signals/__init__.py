"""Deciding from the codes, statuses and classes that an error carries."""

from .rung import Signals, signals
