"""Applying a ladder: all that is saved, logged, counted or told to Airflow. Start at `evaluation`."""

from .announcement import EVENT, EVENT_VERSION
from .evaluation import evaluate, time_allowed
from .saving import decide_and_save
