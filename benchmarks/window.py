"""Outages from seconds to hours, under Airflow's own delays and under ways to spread `keep_window`'s."""

import statistics
import sys
from contextlib import nullcontext
from unittest.mock import patch

from targets import table

from retry_ladder import abstain, default_ladder
from retry_ladder.testing import simulate

# Evenly spread on a log scale, from 5 seconds to 6 hours.
OUTAGES = [5 * (6 * 3600 / 5) ** (step / 999) for step in range(1000)]
SETTINGS = {
    "3 retries, 5 min": {"retries": 3, "retry_delay": 300},
    "3 retries, 30 min": {"retries": 3, "retry_delay": 1800},
    "10 retries, 5 min": {"retries": 10, "retry_delay": 300},
    "6 retries, 1 min doubling": {"retries": 6, "retry_delay": 60, "retry_exponential_backoff": 2},
}
# The emphasis on each retry, by its place.
OTHER_SPREADS = {
    "the last takes the rest": lambda place: 1e12**place - 1,
    "even": lambda place: place > 0,
    "doubling": lambda place: 2**place - 1,
}


def starts(ladder, settings, spread=None):
    """In seconds, of the tries of a task whose connection is refused."""
    with patch("retry_ladder.combinators._window.emphasis", spread) if spread else nullcontext():
        return [
            one.start.total_seconds() for one in simulate(ladder, ConnectionRefusedError(), **settings).tries
        ]


def rows_for(name, settings):
    own = starts(abstain, settings)
    outlasted = [outage for outage in OUTAGES if outage <= own[-1]]
    schedules = {
        "Airflow's own": own,
        "`default_ladder()`": starts(default_ladder(), settings),
        "without `keep_window`": starts(default_ladder().layer, settings),
        **{f"spread: {how}": starts(default_ladder(), settings, one) for how, one in OTHER_SPREADS.items()},
    }
    for policy, tries in schedules.items():
        waits = [min(at for at in tries if at >= end) - end for end in outlasted if end <= tries[-1]]
        lost = 1 - len(waits) / len(outlasted)
        cells = (
            name,
            policy,
            f"{lost:.0%}",
            f"{statistics.median(waits):,.0f}",
            f"{statistics.mean(waits):,.0f}",
        )
        yield cells, lost == 0 or policy != "`default_ladder()`"


if __name__ == "__main__":
    header = ("Task's settings", "Delays", "Runs lost", "Median wait, s", "Mean wait, s")
    sys.exit(not table(header, [row for name, one in SETTINGS.items() for row in rows_for(name, one)]))
