"""What reading a job's output adds to a first decision, in a full Airflow."""

import json
import sys
import tempfile
from pathlib import Path

from services.deployment import deployed
from targets import table

MOST_MS, MOST_MB = 150, 20
CASES = {
    "message": "From the exception alone",
    "short": "From a log of 20 lines",
    "huge": "From a log of 1 GB",
    "whole": "All of `evaluate`: 20 lines and logging",
}


def measured():
    with tempfile.TemporaryDirectory() as folder:
        home, dags = Path(folder), Path(__file__).with_name("dags").resolve()
        with deployed(home, {}, CORE__DAGS_FOLDER=str(dags), CORE__PARALLELISM="1") as airflow:
            airflow.wait_for_runs(1)
        return [json.loads(line) for line in (home / "costs.jsonl").read_text().splitlines()]


def rows(costs):
    assert all("refused" in cost["reason"].lower() for cost in costs), costs
    best = {name: min((cost["ms"], cost["mb"]) for cost in costs if cost["name"] == name) for name in CASES}
    for name, (ms, mb) in best.items():
        more = ms - best["message"][0]
        cells = CASES[name], f"{ms:.0f}", f"{more:.0f}", f"{mb:.1f}"
        yield cells, name == "whole" or (more < MOST_MS and mb < MOST_MB)


if __name__ == "__main__":
    sys.exit(
        not table(("First decision", "ms", "More than the first, ms", "Added MB"), list(rows(measured())))
    )
