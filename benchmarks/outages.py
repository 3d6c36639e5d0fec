"""Steady and flapping outages, with the default and with no policy. The early try needs Airflow 3.4."""

import random
import statistics
import sys

from targets import table

from retry_ladder import abstain, default_ladder
from retry_ladder.testing import simulate

SETTINGS = {
    "2 retries, 5 min": {"retries": 2, "retry_delay": 300},
    "3 retries, 30 min": {"retries": 3, "retry_delay": 1800},
    "10 retries, 10 s": {"retries": 10, "retry_delay": 10},
    "6 retries, 1 min doubling": {"retries": 6, "retry_delay": 60, "retry_exponential_backoff": 2},
}


def steady(shortest, longest):
    """Each says whether the service is down at a time. Their lengths are evenly spread on a log scale."""
    lengths = (shortest * (longest / shortest) ** (step / 999) for step in range(1000))
    return [lambda at, length=length: at < length for length in lengths]


def flapping():
    """Down for the first 20 seconds, and for any later 20 with a chance of a quarter."""
    return [
        lambda at, seed=seed: at < 20 or random.Random(f"{seed}.{at // 20}").random() < 0.25
        for seed in range(1000)
    ]


OUTAGES = {
    "Blip, 1 to 30 s": steady(1, 30),
    "Steady, 5 s to 6 h": steady(5, 6 * 3600),
    "Flapping": flapping(),
}


def starts(ladder, settings):
    """In seconds, of the runs of a task whose connection is always refused."""
    return [one.start.total_seconds() for one in simulate(ladder, ConnectionRefusedError(), **settings).tries]


def row(name, settings, kind):
    schedules = [starts(ladder, settings) for ladder in (abstain, default_ladder())]
    ends = [
        [next((at for at in runs if not is_down(at)), None) for runs in schedules]
        for is_down in OUTAGES[kind]
    ]
    saved = [(plain, ours) for plain, ours in ends if plain is not None]
    lost = sum(ours is None for _, ours in saved)
    gains = [plain - ours for plain, ours in saved if ours is not None]
    later = sum(gain < 0 for gain in gains)
    cells = (
        name,
        kind,
        len(saved),
        lost,
        later,
        sum(gain > 0 for gain in gains),
        f"{statistics.mean(gains):,.0f}",
    )
    return cells, lost == later == 0


if __name__ == "__main__":
    header = (
        "Task's settings",
        "Outage",
        "Saved by plain retries",
        "Lost",
        "Later",
        "Sooner",
        "Mean gain, s",
    )
    rows = [row(name, settings, kind) for name, settings in SETTINGS.items() for kind in OUTAGES]
    sys.exit(not table(header, rows))
